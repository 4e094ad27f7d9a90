"""From files to a rulebook: survey → front matter → fields → compile.

`library`, `shelf`, `sources`, `survey`, `cache` and `problems` are on the hook's path. The rest is
imported only when a file has changed.
"""
