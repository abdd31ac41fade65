"""The numerics. They need only NumPy, and for large matrices SciPy and threadpoolctl.

Read them in this order: `pca`, `preprocessing`, `svd`, `low_rank`, `pcr`,
`cross_validation`. The public names are exported by `pcalib` itself.
"""
