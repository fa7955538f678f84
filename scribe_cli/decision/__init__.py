"""From scores to votes, ratios and verdicts: the core paper's layers 1 and 2.

Nothing here sees an image, and the only file that it reads is the shipped evidence model.

Read in this order:

1. `scores` and `voting`: characters vote for words, and words for sentences.
2. `trials`: what is compared, and under what conditions.
3. `evidence_model`: what the shipped model expects of one hand and of strangers.
4. `experience`, `rivalry` and `calibration`: what enrolment adds to that.
5. `fusion` and `verdicts`: the one `decide`, which gives every ratio.
6. `claims`, `mixed_pages`, `reasons` and `attribution`: from a page's scores to its result.
7. `distances`, `changes` and `placebo`: whether two hands differ by more than one hand drifts.

`conventions` has every number that was chosen and not fitted.
"""
