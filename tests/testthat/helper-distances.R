# All distances between the rows of two matrices, by a function of two rows.
by_rows <- function(x, y, distance) {
  pairs <- expand.grid(i = seq_len(nrow(x)), j = seq_len(nrow(y)))
  matrix(mapply(function(i, j) distance(x[i, ], y[j, ]), pairs$i, pairs$j), nrow(x))
}

plain_matrix <- function(x) unname(as.matrix(x))
