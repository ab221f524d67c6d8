"""The operator's web page. It shows what the nodes say, and calls what the commands call.

The server renders every view from `pages/panel/`. The page's script only fits that into place,
draws the curves, and keeps watch over how old it is.
"""
