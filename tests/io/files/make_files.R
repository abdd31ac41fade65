# Write the files that tests/io/ reads. Run it in this folder, with an R
# that can write zstd, such as 4.6.
table <- data.frame(
  count = c(7L, NA, 12L, 3L),
  price = c(1.5, 2.25, -0.125, 1000),
  share = c(0.1, 0.4, 0.2, 0.3),
  row.names = c("NA", "Côte d'Ivoire", "Korea, South", "US")
)
matrix <- as.matrix(table)
numbered <- data.frame(country = rownames(table), table, row.names = NULL)

for (method in c("gzip", "bzip2", "xz", "zstd")) {
  saveRDS(table, paste0("frame-", method, ".rds"), compress = method)
  save(matrix, file = paste0("matrix-", method, ".RData"), compress = method)
}
saveRDS(matrix, "matrix-plain.rds", compress = FALSE)
save(table, file = "frame-version-2.RData", version = 2, compress = FALSE)
saveRDS(numbered, "frame-name-column.rds")
write.csv(table, "write-csv.csv")
write.csv(numbered, "write-csv-numbered.csv")
write.csv2(table, "write-csv2.csv")
write.table(table, "write-table.txt")
write.table(table, "write-table.tsv", sep = "\t", quote = FALSE)
saveRDS(read.csv("write-csv-numbered.csv", na.strings = "")[-3], "read-back.rds")

integers <- array(c(1:11, NA), c(6, 2), list(from = NULL, to = c("a", "b")))
saveRDS(integers, "integers.rds")
save(table, matrix, file = "two-objects.RData")
saveRDS(list(table = table, year = 2010), "list.rds")
saveRDS(1:5, "vector.rds")
saveRDS(table, "ascii.rds", ascii = TRUE)
saveRDS(setNames(table, c("a", "b", "a")), "same-name.rds")
table$spectrum <- matrix
saveRDS(table, "frame-matrix-column.rds")

# The rest need bit64.
large <- bit64::as.integer64(c("-5", NA, "3000000000", "0"))
saveRDS(data.frame(large, price = table$price), "integer64-negative.rds")
table$spectrum <- NULL
model <- lm(price ~ share, table)
settings <- list(year = 2010)
save(table, model, settings, file = "other-objects.RData")
saveRDS(rbind(table, World = colSums(table, na.rm = TRUE)), "frame-total.rds")
saveRDS(rbind(matrix, Total = 1:3), "matrix-total.rds")
mixed <- data.frame(
  price = table$price,
  kind = factor(c("b", NA, "a", "b")),
  day = as.Date("2020-01-31") + 0:3
)
mixed$scaled <- matrix(c(2, 5, 3, 9))
mixed$pair <- matrix(c(8:2, NA), 4)
saveRDS(mixed, "frame-mixed.rds")
mixed$items <- list(1, 2:3, "a", NULL)
saveRDS(mixed, "list-column.rds")
