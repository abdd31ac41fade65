# Reference values for tests/book/test_relatives.py.
# From the repository's root:  Rscript tests/r/relatives.R
# Writes relatives.csv: a key, then its values, with matrices listed column by column.

wines <- as.matrix(read.csv("data/wine.csv")[, -1])
spectrum <- eigen(Harman74.cor$cov)
scaled_loadings <- spectrum$vectors[, 1:4] %*% diag(sqrt(spectrum$values[1:4]))
factors <- factanal(
  covmat = Harman74.cor, factors = 4, rotation = "none",
  control = list(opt = list(factr = 1))
)
results <- list(
  mahalanobis = mahalanobis(wines, colMeans(wines), cov(wines)),
  cmdscale = cmdscale(dist(scale(wines), "manhattan"), 2),
  factanal_loadings = factors$loadings,
  factanal_uniquenesses = factors$uniquenesses,
  varimax = varimax(scaled_loadings, normalize = FALSE, eps = 1e-15)$loadings
)
values <- sapply(results, \(x) paste(sprintf("%.12g", x), collapse = ","))
writeLines(paste(names(results), values, sep = ","), "tests/r/relatives.csv")
