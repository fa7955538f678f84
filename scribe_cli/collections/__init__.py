"""Work on a collection of pages of which no hand is enrolled: `compare` and `survey`.

Read in this order:

1. `signatures`: some writing reduced to what is compared, with no reference to any other page.
2. `pairs` and `comparing`: two signatures through `decide`, and every pair of a collection.
3. `survey_pages`, `changes_of_hand`, `stints` and `surveying`: where the hand changes in a sequence of pages.
"""
