#' The look of lode's plots
#'
#' Every `plot()` in lode returns a ggplot with this theme. Add it to your own plots to match them.
#'
#' @param base_size A number: the font size, in points.
#' @return A ggplot2 theme.
#' @concept Diagramm
#' @examples
#' ggplot2::ggplot(fruit_table, ggplot2::aes(water, sugar)) +
#'   ggplot2::geom_point() +
#'   theme_lode()
#' @export
theme_lode <- function(base_size = 11) {
  ggplot2::theme_minimal(check_number(base_size, min = 1)) +
    ggplot2::theme(
      plot.background = ggplot2::element_rect(fill = "white", colour = NA),
      plot.title = ggplot2::element_text(face = "bold"),
      plot.title.position = "plot",
      plot.subtitle = ggplot2::element_text(colour = "grey30"),
      plot.caption = ggplot2::element_text(colour = "grey30"),
      panel.grid.minor = ggplot2::element_blank(),
      panel.grid.major = ggplot2::element_line(colour = "grey92"),
      strip.text = ggplot2::element_text(face = "bold", hjust = 0)
    )
}

# The colours of Okabe and Ito, which colour-blind readers can tell apart.
palette_lode <- c(
  blue = "#0072B2",
  orange = "#E69F00",
  green = "#009E73",
  pink = "#CC79A7",
  red = "#D55E00",
  sky = "#56B4E9",
  yellow = "#C9B800",
  grey = "#555555"
)

start_plot <- function(data, mapping) ggplot2::ggplot(data, mapping) + theme_lode()

# Colours for `k` clusters. Beyond the palette, colours cannot identify a cluster, so the legend
# goes and they only set neighbours apart.
scale_clusters <- function(k, aesthetics = "colour", legend = TRUE) {
  few <- k <= length(palette_lode)
  colours <- if (few) {
    unname(palette_lode[seq_len(k)])
  } else {
    grDevices::hcl((seq_len(k) * 137.5) %% 360, 65, rep_len(c(45, 62, 76), k))
  }
  ggplot2::scale_colour_manual(
    "cluster",
    values = colours,
    aesthetics = aesthetics,
    drop = FALSE,
    guide = if (few && legend) ggplot2::guide_legend(override.aes = list(alpha = 1)) else "none"
  )
}

# The colour scale for lift, which can span several powers of ten.
scale_lift <- function(lift) {
  spread <- if (max(lift) > 50 * min(lift)) "log10" else "identity"
  ggplot2::scale_colour_viridis_c("lift", end = 0.9, direction = -1, trans = spread)
}

# Points shrink and fade as they grow in number.
geom_rows <- function(rows, ...) {
  ggplot2::geom_point(
    ...,
    size = min(3, max(1, 40 / sqrt(rows))),
    alpha = if (rows > 500) 0.6 else 0.9,
    stroke = 0
  )
}

whole_breaks <- function(limits) unique(floor(pretty(limits, 8)))

clip_text <- function(text, width = 45) {
  long <- which(nchar(text) > width)
  text[long] <- paste0(substr(text[long], 1, width - 3), "...")
  text
}
