# Simulates inst/extdata/shop.csv, and writes data/ from the files in inst/extdata with the
# installed package. Run it from the package's root: Rscript tools/make-data.R

# How often a customer buys for an occasion, and how likely each of its items then is.
occasions <- list(
  list(0.30, c(bread = 0.85, butter = 0.6, jam = 0.4, eggs = 0.4, "orange juice" = 0.25)),
  list(0.22, c(milk = 0.9, cereal = 0.55, yogurt = 0.45, bananas = 0.35)),
  list(0.15, c(pasta = 0.9, "tomato sauce" = 0.8, parmesan = 0.5, basil = 0.3, "red wine" = 0.25)),
  list(0.08, c(flour = 0.9, sugar = 0.75, eggs = 0.7, butter = 0.65, "baker's yeast" = 0.4)),
  list(0.10, c(beer = 0.85, crisps = 0.65, peanuts = 0.35, cola = 0.3)),
  list(0.05, c(sausages = 0.9, charcoal = 0.6, mustard = 0.55, beer = 0.6, bread = 0.4)),
  list(0.14, c(lettuce = 0.8, tomatoes = 0.75, cucumber = 0.55, "olive oil" = 0.25, feta = 0.3)),
  list(0.16, c(coffee = 0.85, milk = 0.5, biscuits = 0.4, sugar = 0.2))
)
extras <- c(
  apples = 0.16,
  water = 0.14,
  cheese = 0.12,
  chocolate = 0.1,
  tea = 0.07,
  rice = 0.05,
  soap = 0.04
)
extras[setdiff(unlist(lapply(occasions, function(one) names(one[[2]]))), names(extras))] <- 0.015

buy <- function(chances) names(chances)[runif(length(chances)) < chances]

simulate_basket <- function() {
  planned <- lapply(occasions, function(one) if (runif(1) < one[[1]]) buy(one[[2]]))
  basket <- unique(c(unlist(planned), buy(extras)))
  if (length(basket) > 0) paste(basket, collapse = ",") else simulate_basket()
}

set.seed(2027)
writeLines(replicate(2000, simulate_basket()), "inst/extdata/shop.csv")

shop_baskets <- lode::read_baskets("inst/extdata/shop.csv")
fruit_table <- lode::read_points("inst/extdata/fruit.csv")
fruit_table[] <- lapply(fruit_table, as.double)
save(shop_baskets, file = "data/shop_baskets.rda", compress = "xz")
save(fruit_table, file = "data/fruit_table.rda", compress = "xz")

shop_items <- utils::read.csv("inst/extdata/shop-items.csv")
save(shop_items, file = "data/shop_items.rda", compress = "xz")

# One initial for each day.
by_initial <- function(initials, levels) {
  factor(strsplit(initials, "")[[1]], toupper(substr(levels, 1, 1)), levels)
}
weather_table <- data.frame(
  outlook = by_initial("SSORRROSSRSOOR", c("sunny", "overcast", "rainy")),
  temperature = by_initial("HHHMCCCMCMMMHM", c("hot", "mild", "cool")),
  humidity = by_initial("HHHHNNNHNNNHNH", c("high", "normal")),
  windy = by_initial("FTFFFTTFFFTTFT", c("false", "true")),
  play = by_initial("NNYYYNYNYYYYYN", c("no", "yes"))
)
save(weather_table, file = "data/weather_table.rda", compress = "xz")

set.seed(1)
plain <- tempfile()
invisible(lode::simulate_portal(file = plain))
packed <- gzfile("inst/extdata/simulated-portal.log.gz", "wb", compression = 9)
writeLines(readLines(plain), packed)
close(packed)
