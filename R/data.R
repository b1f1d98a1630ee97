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

#' Prices and categories in the simulated shop
#'
#' Made-up attributes of the items in [shop_baskets], for constraints and taxonomies.
#'
#' @format A data frame with one row for each `item`: its `shelf`, the shelf's `section`, its
#' `price`,
#'   and the shop's `profit` on it, which is negative for items that are sold at a loss.
#' @concept Warenkorb
#' @examples
#' head(shop_items)
"shop_items"

#' Weather and whether to play
#'
#' The 14 days of Quinlan's example, in the form that Witten and Frank's textbook uses.
#'
#' @format A data frame with the factors `outlook`, `temperature`, `humidity`, `windy` and `play`.
#' @source Quinlan, J. R. (1986). Induction of decision trees. *Machine Learning*, 1, 81-106.
#' @concept Wetter
#' @examples
#' weather_table
"weather_table"
