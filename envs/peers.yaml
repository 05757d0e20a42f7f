# The other clustering methods, with those of the `peers` and `umap` extras.
channels