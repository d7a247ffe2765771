# Times glmnet on the fits that bench/peer.ts wrote to a folder. Prints seconds a fit, then the
# largest relative optimality violation, as lassoscreen defines `kkt`.
suppressMessages(library(glmnet))
folder <- commandArgs(TRUE)[1]
input <- file(file.path(folder, "fits.bin"), "rb")
take <- function(count) readBin(input, "double", count)

violation <- function(fit, x, y, alpha) {
  n <- nrow(x)
  scales <- sqrt(colMeans(sweep(x, 2, colMeans(x))^2))
  beta <- as.matrix(fit$beta) * scales
  gradients <- crossprod(x, y - predict(fit, x)) / n / scales
  l1 <- rep(fit$lambda * alpha, each = ncol(x))
  l2 <- rep(fit$lambda * (1 - alpha) / sqrt(mean((y - mean(y))^2)), each = ncol(x))
  slopes <- ifelse(beta == 0, abs(gradients) - l1, abs(gradients - l2 * beta - l1 * sign(beta)))
  max(slopes / pmax(l1, 0.01 * max(l1)))
}

seconds <- c()
worst <- 0
while (length(header <- take(5)) > 0) {
  n <- header[1]
  design <- matrix(take(n * header[2]), n)
  maxSize <- header[4]
  folds <- header[5]
  for (k in seq_len(header[3])) {
    alpha <- take(1)
    columns <- take(take(1))
    x <- if (length(columns) > 0) design[, columns + 1] else design
    y <- take(n)
    # The study's settings are glmnet's fastest: stop at the size needed, and skip the standardising.
    run <- function() {
      if (folds > 0) return(cv.glmnet(x, y, alpha = alpha, nfolds = folds)$glmnet.fit)
      if (maxSize == 0) return(glmnet(x, y, alpha = alpha))
      glmnet(x, y, alpha = alpha, dfmax = maxSize, pmax = ncol(x), type.gaussian = "naive", standardize = FALSE)
    }
    if (length(seconds) == 0 && header[3] > 1) run()
    started <- Sys.time()
    fit <- run()
    seconds <- c(seconds, as.numeric(Sys.time() - started, units = "secs"))
    if (k %% 16 == 1) worst <- max(worst, violation(fit, x, y, alpha))
  }
}
cat(mean(seconds), worst, "\n")
