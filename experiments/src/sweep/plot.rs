//! The fronts as a chart.

use extfield_measure::{fork_title, grouped};
use plotters::prelude::*;

use super::point::Point;
use super::results::Sweep;
use crate::colours::COLOURS;
use crate::{Arithmetic, Error};

impl Sweep {
    /// Transaction gas against proving time, as SVG. Rings are predicted, and discs measured.
    pub fn plot(&self) -> Result<String, Error> {
        let mut svg = String::new();
        self.draw(SVGBackend::with_string(&mut svg, (900, 560))).map_err(Error::drawing)?;
        Ok(svg)
    }

    fn draw(&self, backend: SVGBackend) -> Result<(), DrawingAreaErrorKind<std::io::Error>> {
        let predicted = |point: &Point| (point.predicted.seconds, point.predicted.tx_gas as f64);
        let measured = |point: &Point| point.measured.map(|m| (m.seconds, m.tx_gas as f64));
        let all = || self.points.iter().flat_map(|p| measured(p).into_iter().chain([predicted(p)]));
        let quickest = all().map(|point| point.0).fold(f64::MAX, f64::min);
        let (slowest, dearest) = all().fold((0.0, 0.0), |m, p| (p.0.max(m.0), p.1.max(m.1)));

        let area = backend.into_drawing_area();
        area.fill(&WHITE)?;
        let title = format!("{} variables on {}", self.variables, fork_title(self.fork));
        let mut chart = ChartBuilder::on(&area)
            .caption(title, ("sans-serif", 20))
            .margin(16)
            .x_label_area_size(48)
            .y_label_area_size(100)
            .build_cartesian_2d((quickest / 1.3..slowest * 1.3).log_scale(), 0.0..dearest * 1.05)?;
        chart
            .configure_mesh()
            .x_desc("Proving time in seconds")
            .y_desc("Transaction gas")
            .x_label_formatter(&|seconds| format!("{}", *seconds as f32))
            .y_label_formatter(&|gas| grouped(*gas as u64))
            .label_style(("sans-serif", 15))
            .light_line_style(WHITE)
            .draw()?;
        for (arm, colour) in
            [(Arithmetic::SOFTWARE, COLOURS[0]), (Arithmetic::PRECOMPILES, COLOURS[2])]
        {
            let points = || self.points.iter().filter(move |point| point.arithmetic == arm);
            chart.draw_series(LineSeries::new(points().map(predicted), colour))?;
            chart
                .draw_series(points().map(|point| Circle::new(predicted(point), 4, colour)))?
                .label(format!("{arm}, predicted"))
                .legend(move |at| Circle::new(at, 4, colour));
            if points().any(|point| point.measured.is_some()) {
                chart
                    .draw_series(
                        points().filter_map(measured).map(|at| Circle::new(at, 5, colour.filled())),
                    )?
                    .label(format!("{arm}, measured"))
                    .legend(move |at| Circle::new(at, 5, colour.filled()));
            }
        }
        let mut legend = chart.configure_series_labels();
        legend.position(SeriesLabelPosition::UpperRight).label_font(("sans-serif", 15));
        legend.background_style(WHITE).border_style(COLOURS[3]).draw()?;
        area.present()
    }
}
