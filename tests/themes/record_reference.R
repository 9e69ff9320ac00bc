# Records reference.json from fpc and mclust: `Rscript tests/themes/record_reference.R > tests/themes/reference.json`.
suppressMessages({library(fpc); library(mclust)})
set.seed(1)
names <- c("min.separation", "max.diameter", "average.between", "average.within", "wb.ratio", "dunn", "dunn2", "entropy",
           "within.cluster.ss", "ch", "avg.silwidth", "pearsongamma", "widestgap", "sindex")
number <- function(x) sprintf("%.12g", x)
array <- function(x) paste0("[", paste(x, collapse = ","), "]")
rows <- function(x) array(apply(x, 1, function(row) array(number(row))))
object <- function(...) paste0("{", paste0('"', names(c(...)), '":', c(...), collapse = ","), "}")
blobs <- function(labels, p) {
  spreads <- matrix(runif(max(labels) * p, 0.5, 2), ncol = p)
  centres <- matrix(rnorm(max(labels) * p, sd = 1.5), ncol = p)
  round(centres[labels, ] + spreads[labels, ] * rnorm(length(labels) * p), 2)
}

statistics <- function(x, labels) {
  found <- cluster.stats(dist(x), labels)
  object(points = rows(x), labels = array(labels - 1), expected = object(sapply(found[names], number)))
}
mixture <- function(labels, p) {
  x <- blobs(labels, p)
  start <- replace(labels, seq(1, length(labels), 5), sample(max(labels), length(labels) / 5, TRUE))
  fit <- meEVI(x, unmap(start), control = emControl(tol = 1e-14, itmax = 10000))
  object(points = rows(x), start = array(start - 1), log_likelihood = number(fit$loglik),
         bic = number(bic("EVI", fit$loglik, nrow(x), p, max(labels))), weights = array(number(fit$parameters$pro)),
         means = rows(t(fit$parameters$mean)), variances = rows(t(apply(fit$parameters$variance$sigma, 3, diag))),
         labels = array(map(fit$z) - 1))
}

even <- rep(1:3, 12); lone <- c(rep(1:2, c(17, 6)), 3, 4); few <- c(1, 1, 2, 2, 2, 3, 3); wide <- rep(1:2, 6)
copies <- blobs(even, 2)[c(1:20, 1:5), ]
cat(object(
  statistics = object(
    blobs = statistics(blobs(even, 3), even), lone_points = statistics(blobs(lone, 2), lone),
    under_ten = statistics(blobs(few, 2), few), more_axes_than_points = statistics(blobs(wide, 15), wide),
    copies = statistics(copies, even[c(1:20, 1:5)]), shuffled = statistics(blobs(even, 2), sample(even))
  ),
  mixtures = object(two = mixture(rep(1:2, 20), 2), three = mixture(rep(1:3, c(25, 20, 15)), 4), wide = mixture(rep(1:2, 10), 22))
), "\n", sep = "")
