"""From files to a rulebook: sources → front matter → fields → compile → index.

`library`, `sources`, `personal`, `cache` and `problems` are on the hook's path. The rest is
imported only when a file has changed.
"""
