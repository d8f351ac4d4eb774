//! The charts' colours.

use plotters::style::RGBColor;

/// Okabe and Ito's colours, which the colour-blind can tell apart.
pub(crate) const COLOURS: [RGBColor; 5] = [
    RGBColor(213, 94, 0),
    RGBColor(230, 159, 0),
    RGBColor(0, 114, 178),
    RGBColor(150, 150, 150),
    RGBColor(0, 158, 115),
];
