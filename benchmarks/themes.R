# The essay's sweep in R, for benchmarks/themes.py: prints its core-seconds, and how many EVI fits mclust returned.
suppressMessages({library(fpc); library(mclust)})
pixels <- as.matrix(read.table(commandArgs(TRUE)[1]))
ks <- 4:min(25, nrow(pixels) - 1)
set.seed(0)
seconds <- sum(system.time({
  points <- prcomp(pixels)$x[, seq_len(min(nrow(pixels) - 1, ncol(pixels)))]
  apart <- dist(points)
  tree <- hclust(apart, "complete")
  fits <- mclustBIC(points, G = ks, modelNames = "EVI", verbose = FALSE)
  for (k in ks) {
    cluster.stats(apart, kmeans(points, k, iter.max = 100)$cluster)
    cluster.stats(apart, cutree(tree, k))
    if (!is.na(fits[as.character(k), 1])) cluster.stats(apart, summary(fits, points, G = k)$classification)
  }
})[1:2])
cat(seconds, sum(!is.na(fits)), "\n")
