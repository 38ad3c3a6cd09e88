"""Working a base on every row: of a data frame (`frames`), of files (`files`), on a cluster (`cluster`).

Nothing is imported here, so that each kind of data loads only its own library.
"""
