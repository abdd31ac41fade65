# Writes extensions.csv, the reference values of tests/core/test_covariance.py and
# test_diagnostics.py. From the repository's root: Rscript tests/r/extensions.R
# It needs FactoMineR. Matrices are written by rows.

out <- file("tests/r/extensions.csv", "w")
write_values <- function(key, values) {
  writeLines(paste(c(key, sprintf("%.15g", t(values))), collapse = ","), out)
}

# Covariance matrices from R's datasets package, with no data behind them.
matrices <- list(ability = ability.cov$cov, harman74 = Harman74.cor$cov)
write_values("ability matrix", matrices$ability)
for (name in names(matrices)) for (scaled in c(FALSE, TRUE)) {
  fit <- princomp(covmat = matrices[[name]], cor = scaled)
  key <- paste(name, if (scaled) "scaled" else "unscaled")
  write_values(paste(key, "variances"), fit$sdev^2)
  write_values(paste(key, "directions"), unclass(fit$loadings)[, 1:3])
}

for (scaled in c(FALSE, TRUE)) {
  fit <- FactoMineR::PCA(USArrests, scale.unit = scaled, ncp = 2, graph = FALSE)
  key <- paste("usarrests", if (scaled) "scaled" else "unscaled")
  write_values(paste(key, "row_contributions"), fit$ind$contrib / 100)
  write_values(paste(key, "column_contributions"), fit$var$contrib / 100)
  write_values(paste(key, "row_cos2"), fit$ind$cos2)
}
close(out)
