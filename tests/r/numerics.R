# Writes numerics.csv, the figures that tests/core/test_against_r.py compares with, and the
# two data files beside it. From the repository's root: Rscript tests/r/numerics.R
# The committed results are from R 4.2.2 with pls 2.8-1.
#
# Data, each as R ships it:
#   glass (tall): MASS::fgl, without its type column. Collected by B. German; from
#     Venables and Ripley (2002), Modern Applied Statistics with S. MASS is GPL-2 | GPL-3.
#   longley (collinear): datasets::longley. Longley (1967), Journal of the American
#     Statistical Association 62, 819-841. Part of R, which is GPL-2 | GPL-3.
#   gasoline (wide): pls::gasoline; see data/README.md.
suppressMessages(library(pls))

write.csv(MASS::fgl[, 1:9], "tests/r/glass.csv")
write.csv(longley[, c(7, 1:6)], "tests/r/longley.csv")
sets <- list( # the response is the first column
  glass = MASS::fgl[, 1:9],
  longley = longley[, c(7, 1:6)],
  gasoline = cbind(gasoline$octane, unclass(gasoline$NIR))
)

out <- file("tests/r/numerics.csv", "w")
record <- function(key, values) {
  writeLines(paste(c(key, sprintf("%.13g", values)), collapse = ","), out)
}
# To keep the file small, a long vector or matrix is saved at 12 evenly spaced rows,
# and a wide one at 8 evenly spaced columns. Both include the first and the last.
spaced <- function(n, k) unique((0:(k - 1) * (n - 1)) %/% (k - 1)) + 1
thin <- function(A) {
  A <- as.matrix(A)
  t(A[spaced(nrow(A), 12), spaced(ncol(A), 8)])
}
# R leaves signs to LAPACK. Ours make each column's largest entry positive.
flips <- function(V) apply(V, 2, function(v) sign(v[which.max(abs(v))]))
flip <- function(A, signs) sweep(A, 2, signs, "*")

for (name in names(sets)) {
  y <- sets[[name]][, 1]
  X <- as.matrix(sets[[name]][, -1])
  n <- nrow(X)
  p <- ncol(X)

  for (scale in c(FALSE, TRUE)) {
    key <- function(what) paste(name, if (scale) "scaled" else "unscaled", what)
    q <- min(n - 1, p)
    fit <- prcomp(X, scale. = scale, rank. = q)
    signs <- flips(fit$rotation)
    record(key("variances"), fit$sdev[1:q]^2)
    record(key("explained"), fit$sdev[1:q]^2 / sum(fit$sdev^2))
    record(key("directions"), thin(flip(fit$rotation, signs)))
    record(key("scores"), thin(flip(fit$x, signs)))
    record(key("correlations"), thin(cor(X, flip(fit$x, signs))))

    for (k in c(2, q)) {
      model <- pcr(y ~ X, ncomp = k, scale = scale)
      beta <- drop(coef(model, intercept = TRUE))
      what <- function(x) key(paste(if (k == 2) "two" else "all", x))
      record(what("intercept"), beta[1])
      record(what("coefficients"), thin(beta[-1] / if (scale) model$scale else 1))
      record(what("predictions"), thin(fitted(model)[, 1, k]))
    }

    rmsep <- function(...) drop(RMSEP(pcr(y ~ X, scale = scale, ...), "CV")$val)
    record(key("leave-one-out"), rmsep(validation = "LOO"))
    # pls always gets the 0-component error by leave-one-out, so it is left out here.
    fifths <- unname(split(1:n, (1:n - 1) %% 5))
    record(key("five folds"), rmsep(validation = "CV", segments = fifths)[-1])
  }

  Cn <- diag(n) - 1 / n
  Cp <- diag(p) - 1 / p
  centred <- list(
    none = X, grand = X - mean(X), columns = Cn %*% X, rows = X %*% Cp,
    both = Cn %*% X %*% Cp
  )
  for (by in names(centred)) {
    s <- svd(centred[[by]], 3, 3)
    record(paste(name, by, "d"), s$d[1:3])
    record(paste(name, by, "explained"), s$d[1:3]^2 / sum(s$d^2))
    record(paste(name, by, "u"), thin(flip(s$u, flips(s$v))))
    record(paste(name, by, "v"), thin(flip(s$v, flips(s$v))))
    fitted <- X - centred[[by]] + s$u %*% (s$d[1:3] * t(s$v))
    record(paste(name, by, "fitted"), thin(fitted))
  }
}
close(out)
