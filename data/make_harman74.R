# Rebuild data/harman74.csv from the datasets package that ships with R.
# Run from the top of the repository: Rscript data/make_harman74.R
write.csv(datasets::Harman74.cor$cov, "data/harman74.csv")
