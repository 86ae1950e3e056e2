# Usage: Rscript export.R DATA_FILE EXPRESSION TARGET.tsv
arguments <- commandArgs(trailingOnly = TRUE)
objects <- new.env()
if (endsWith(arguments[1], ".rdb")) {
  invisible(lazyLoad(sub("\\.rdb$", "", arguments[1]), objects))
} else {
  load(arguments[1], objects)
}
table <- as.data.frame(eval(parse(text = arguments[2]), objects))
write.table(table, arguments[3], sep = "\t", row.names = FALSE, na = "", qmethod = "double")
