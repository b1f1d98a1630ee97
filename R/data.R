#' Water and sugar in eight fruits
#'
#' The data of the k-means lesson, `vignette("kmeans", package = "lode")`: small enough to cluster
#' by hand, and with several local optima. The same table is the file
#' `system.file("extdata", "fruit.csv", package = "lode")`.
#'
#' @format A data frame with the fruits as row names and two numeric columns, `water` and `sugar`,
#'   in per cent of the weight. The figures are round values for teaching.
#' @concept Obst
#' @examples
#' fruit_table
"fruit_table"

#' Baskets of a simulated shop
#'
#' Each simulated customer buys for a few occasions, such as breakfast or a pasta dinner, and adds
#' some items at random. So the baskets hold rules that can be checked against common sense; they
#' say nothing about any real shop. The same baskets are the file
#' `system.file("extdata", "shop.csv", package = "lode")`.
#'
#' @format [Baskets][lode_baskets]: 2,000 of them, with 38 different items.
#' @concept Warenkorb
#' @examples
#' shop_baskets
"shop_baskets"
