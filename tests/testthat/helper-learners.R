# Quinlan's weather table, with one initial for each value.
weather_initials <- as.data.frame(strsplit(
  c(
    outlook = "SSORRROSSRSOOR",
    temperature = "HHHMCCCMCMMMHM",
    humidity = "HHHHNNNHNNNHNH",
    windy = "FTFFFTTFFFTTFT",
    play = "NNYYYNYNYYYYYN"
  ),
  ""
))

# Numbers, two factors and a class `y` that depends on them noisily.
noisy_classes <- function(rows, numbers = 3, classes = 2) {
  data <- as.data.frame(matrix(rnorm(rows * numbers), rows))
  data$f <- factor(sample(letters[1:4], rows, TRUE))
  data$g <- factor(sample(c("u", "v"), rows, TRUE))
  x <- model.matrix(~., data)
  scores <- x %*% matrix(rnorm(ncol(x) * classes, sd = 0.5), ncol(x)) - log(rexp(rows * classes))
  data$y <- factor(LETTERS[max.col(scores, "first")], LETTERS[seq_len(classes)])
  data
}
