//! Gas against the size of a committee, as SVG.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::results::Report;
use super::signatures::{Arms, crossing, sizes};
use crate::Error;
use crate::colours::COLOURS;

type Arm = (&'static str, RGBColor, fn(Arms) -> u64);

const ARMS: [Arm; 2] = [
    ("XMSS, software", COLOURS[0], |gas| gas.software),
    ("XMSS, precompiles", COLOURS[2], |gas| gas.precompiles),
];

impl Report {
    /// Gas against the size of a committee. It is empty unless two sizes or more were measured.
    pub fn signature_chart(&self) -> Result<String, Error> {
        let (sizes, mut svg) = (sizes(&self.signatures), String::new());
        let [_, .., largest] = sizes[..] else { return Ok(svg) };
        let point = |members: usize, gas: u64| (members as f64, gas as f64 / 1e6);
        let (right, top) =
            point(largest.members, largest.ecdsa.tx_gas.max(largest.verifier.software));

        let area = SVGBackend::with_string(&mut svg, (900, 440)).into_drawing_area();
        area.fill(&WHITE).map_err(Error::drawing)?;
        let mut chart = ChartBuilder::on(&area)
            .caption("Transaction gas under Osaka, when all members sign", ("sans-serif", 20))
            .margin(14)
            .x_label_area_size(44)
            .y_label_area_size(54)
            .build_cartesian_2d(0.0..1.02 * right, 0.0..1.05 * top)
            .map_err(Error::drawing)?;
        (chart.configure_mesh().max_light_lines(0).bold_line_style(BLACK.mix(0.08)))
            .label_style(("sans-serif", 16))
            .x_label_formatter(&|members| format!("{members:.0}"))
            .x_desc("Members (a dot is a receipt)")
            .y_desc("Millions of gas")
            .draw()
            .map_err(Error::drawing)?;

        let ours = ARMS.map(|(name, colour, gas)| {
            let receipts = sizes.iter().map(|size| point(size.members, gas(size.verifier)));
            (name, colour, true, Vec::from_iter(receipts))
        });
        let ecdsa = sizes.iter().map(|size| point(size.members, size.ecdsa.tx_gas)).collect();
        let bls = sizes.iter().map(|size| point(size.members, size.bls.tx_gas)).collect();
        let rivals = [
            ("ECDSA, not post-quantum", BLACK, false, ecdsa),
            ("BLS, not post-quantum", COLOURS[3], false, bls),
        ];
        for (name, colour, in_steps, receipts) in ours.into_iter().chain(rivals) {
            // A verifier costs the same for any committee that fits it.
            let starts = [1.0].into_iter().chain(receipts.iter().map(|receipt| receipt.0));
            let steps = starts.zip(&receipts).flat_map(|(start, &end)| [(start, end.1), end]);
            let (line, stroke) =
                (if in_steps { steps.collect() } else { receipts.clone() }, colour.stroke_width(2));
            let drawn = chart
                .draw_series(LineSeries::new::<Vec<_>, _>(line, stroke))
                .map_err(Error::drawing)?;
            drawn.label(name).legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], stroke));
            let dots = receipts.iter().map(|&at| Circle::new(at, 4, colour.filled()));
            chart.draw_series(dots).map_err(Error::drawing)?;
        }
        for (_, colour, gas) in ARMS {
            let font =
                ("sans-serif", 17).into_font().color(&colour).pos(Pos::new(HPos::Left, VPos::Top));
            let marks = crossing(&sizes, gas).map(|(members, gas)| {
                EmptyElement::at(point(members, gas))
                    + Circle::new((0, 0), 7, colour.stroke_width(2))
                    + Text::new(format!("cheaper from {members}"), (8, 9), font)
            });
            chart.draw_series(marks).map_err(Error::drawing)?;
        }
        (chart.configure_series_labels().position(SeriesLabelPosition::Coordinate(590, 205)))
            .label_font(("sans-serif", 17))
            .draw()
            .map_err(Error::drawing)?;
        area.present().map_err(Error::drawing)?;
        drop((chart, area));
        Ok(svg)
    }
}
