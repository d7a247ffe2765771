# Writes the eight data sets of Bühlmann and Mandozzi (2014) as FOLDER/NAME.csv.gz, with the response in
# the column y. Usage: Rscript bench/export-data.R FOLDER. A set whose package is missing is skipped.
folder <- commandArgs(TRUE)[1]
dir.create(folder, showWarnings = FALSE, recursive = TRUE)

export <- function(name, package, set, parts) {
  if (system.file(package = package) == "") return(message(name, " needs the package ", package))
  loaded <- new.env()
  data(list = set, package = package, envir = loaded)
  parts <- eval(substitute(parts), loaded)
  x <- unclass(as.matrix(parts$x))
  if (name != "riboflavin") colnames(x) <- paste0("g", seq_len(ncol(x)))
  write.csv(signif(cbind(y = parts$y, x), 6), gzfile(file.path(folder, paste0(name, ".csv.gz"))), row.names = FALSE)
}

export("riboflavin", "hdi", "riboflavin", list(x = riboflavin$x, y = riboflavin$y))
export("breast", "TH.data", "Westbc", list(x = t(Westbc$assay), y = as.integer(Westbc$pheno[[1]]) - 1))
export("leukemia", "spikeslab", "leukemia", list(x = leukemia[, -1], y = leukemia$Y))
export("colon", "rda", "colon", list(x = colon.x, y = colon.y - 1))
export("brain", "rda", "brain", list(x = brain.x, y = brain.y - 1))
export("prostate", "spls", "prostate", prostate)
export("lymphoma", "spls", "lymphoma", lymphoma)
# The training samples, each standardised with divisor p - 1, and without a logarithm.
export("srbct", "plsgenomics", "SRBCT", list(x = t(scale(t(SRBCT$X[1:63, ]))), y = SRBCT$Y[1:63] - 1))
