# Times R expressions on a sample. Arguments: its file, n, p, then the expressions. For each it prints
# the mean seconds and, if it gives a glmnet fit, that fit's `kkt` as lassoscreen defines it.
suppressMessages(library(glmnet))
options(warn = -1)
set.seed(1)
arguments <- commandArgs(TRUE)
n <- as.integer(arguments[2])
p <- as.integer(arguments[3])
input <- file(arguments[1], "rb")
take <- function(count) readBin(input, "double", count)
x <- take(n * p)
dim(x) <- c(n, p)
y <- take(n)
classes <- take(n)
half <- function() sample(n, n %/% 2)

violation <- function(fit, x, y) {
  alpha <- if (is.null(fit$call$alpha)) 1 else eval(fit$call$alpha)
  logistic <- inherits(fit, "lognet")
  if (logistic) y <- classes
  # glmnet solves its first step at an infinite penalty, whatever λ it reports there.
  steps <- unique(round(seq(2, length(fit$lambda), length.out = 8)))
  scales <- sqrt(colMeans(x^2) - colMeans(x)^2)
  beta <- as.matrix(fit$beta[, steps]) * scales
  gradients <- crossprod(x, y - predict(fit, x, s = fit$lambda[steps], type = "response")) / nrow(x) / scales
  l1 <- rep(fit$lambda[steps] * alpha, each = ncol(x))
  l2 <- rep(fit$lambda[steps] * (1 - alpha) / if (logistic) 1 else sqrt(mean((y - mean(y))^2)), each = ncol(x))
  slopes <- ifelse(beta == 0, abs(gradients) - l1, abs(gradients - l2 * beta - l1 * sign(beta)))
  max(slopes / pmax(l1, 0.01 * fit$lambda[1] * max(alpha, 0.001)), na.rm = TRUE)
}

for (text in arguments[-(1:3)]) {
  expression <- parse(text = text)
  times <- c()
  while (sum(times) < 1 || (length(times) < 3 && sum(times) < 3)) {
    started <- Sys.time()
    fit <- eval(expression)
    times <- c(times, as.numeric(Sys.time() - started, units = "secs"))
  }
  # The first call also loads and compiles R code.
  if (length(times) > 1) times <- times[-1]
  response <- if (exists("drawn")) drawn else list(x = x, y = y)
  cat(mean(times), if (inherits(fit, "glmnet")) violation(fit, response$x, response$y) else NA, "\n")
}
