"""Work on a collection of pages of which no hand is enrolled: `compare`, `survey`, `index`, `search` and `group`.

Read in this order:

1. `signatures`: some writing reduced to what is compared, with no reference to any other page.
2. `pairs` and `comparing`: two signatures through `decide`, and every pair of a collection.
3. `survey_pages`, `changes_of_hand`, `stints` and `surveying`: where the hand changes in a sequence of pages.
4. `packing`, `indexing` and `stored`: signatures into an index, and out of it.
5. `searching`: the best matches in an index.
6. `clustering` and `grouping`: pages in no order, sorted into hands.
"""
