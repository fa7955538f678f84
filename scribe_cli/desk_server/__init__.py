"""`desk`: a local page for looking at the cuts and correcting them. It only passes things on.

`serving` starts the server, `guard` keeps all but its own page out, and `routes` answers that page, in `static/`.
`folder` lists the pages, `pictures` shows them, `page_data` words their cuts, and `marks` says which were read badly.
`tasks` puts a question to the commands' functions, in the process of `worker`. Corrections are made by `correcting`.
"""
