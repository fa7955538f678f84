"""Layers 1 and 2: from scores to votes, likelihood ratios, verdicts and changes of hand. No images, no files.

Read in this order: `trials` (what is compared), `evidence_model` (what was fitted), `experience` and `rivalry`
(what enrolment adds), `verdicts` (the one `decide`), and `conventions` (all that was chosen and not fitted).
"""
