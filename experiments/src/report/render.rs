//! The report as Markdown, JSON and HTML.

use alloy_primitives::hex;
use extfield_measure::{Table, escape};
use minijinja::{Environment, Value, context};

use super::results::Report;
use super::rows::Row;
use super::{
    ablation, break_even, cheapest, costs, openings, published, security, selection, signatures,
};
use crate::Error;

const TITLE: &str = "What extension-field precompiles save a proof verifier";

/// A table with the name that pages of the docs know it by.
struct Section {
    id: String,
    table: Table,
}

impl Report {
    /// The main tables, for a terminal.
    pub fn summary(&self) -> Vec<Table> {
        let shown = [
            "binary",
            "signatures",
            "gas",
            "saving",
            "workloads",
            "security",
            "published",
            "cheapest",
            "break-even",
            "deployment",
            "worst-case",
            "what-if",
            "external",
        ];
        let sections = self.sections().into_iter();
        sections.filter(|section| shown.contains(&&*section.id)).map(|s| s.table).collect()
    }

    /// The contents of `report.json`.
    pub fn json(&self) -> String {
        serde_json::to_string_pretty(self).expect("all keys are text") + "\n"
    }

    /// Every file of the report, by its path within the report's folder.
    pub fn files(&self) -> Result<Vec<(String, String)>, Error> {
        let mut files = Vec::new();
        let line = |bytes: &[u8]| hex::encode_prefixed(bytes) + "\n";
        let schemes = self.signatures.iter().flat_map(|size| [&size.ecdsa, &size.bls]);
        for rival in schemes.chain([&self.groth16]) {
            files.push((format!("{}/initcode.hex", rival.replay), line(rival.contract.initcode())));
            files.push((format!("{}/calldata.hex", rival.replay), line(&rival.calldata)));
        }
        for row in &self.rows {
            let mut add = |name: &str, text| files.push((format!("{}/{name}", row.replay), text));
            for (index, table) in row.contract.tables().iter().enumerate() {
                add(&format!("table-{index}.hex"), line(table));
            }
            add("initcode.hex", line(row.contract.initcode()));
            add("calldata.hex", line(&row.calldata));
            add("flame-graph.svg", flame_graph(row)?);
        }
        let pages = [("md", self.markdown()), ("html", self.html()?), ("json", self.json())];
        files.extend(pages.map(|(kind, text)| (format!("report.{kind}"), text)));
        Ok(files)
    }

    /// The Markdown of each part, by the id under which a page of the manual quotes it.
    pub fn blocks(&self) -> Vec<(String, String)> {
        let tables = self.sections().into_iter().map(|one| (one.id, one.table.markdown()));
        tables.chain([("finding".to_owned(), self.finding())]).collect()
    }

    fn sections(&self) -> Vec<Section> {
        let workloads = self.workloads.iter().map(|subject| &subject.workload);
        let fixed = [
            ("verdict", Some(self.verdict())),
            ("binary", self.binary_table()),
            ("signatures", signatures::table(&self.signatures)),
            ("break-even", break_even::table(&self.break_even)),
            ("gas", Some(self.gas_table("Gas to verify one proof", &self.rows))),
            ("external", self.external_table()),
            ("saving", Some(self.saving_table())),
            ("cheapest", Some(cheapest::table(&Vec::from_iter(workloads.clone()), &self.cheapest))),
            ("what-if", Some(self.what_if_table())),
            ("deployment", Some(self.deployment_table())),
            ("worst-case", Some(self.worst_case.table())),
            ("workloads", Some(self.workload_table())),
            ("security", Some(security::table(workloads.clone()))),
            ("older-bounds", security::fallbacks(workloads)),
            ("published", published::table(&self.quoted, &self.rows)),
            ("range", self.range_table()),
            ("many-points", openings::table(&self.rows)),
            ("selection", selection::table(&self.selection)),
            ("necessity", selection::necessity(&self.selection)),
            ("ablation", ablation::table(&self.ablation)),
            ("operations", ablation::matrix(&self.ablation)),
            ("costs", Some(costs::table(&self.operation_costs))),
            ("sensitivity", Some(self.sensitivity_table())),
            ("money", Some(self.money_table())),
            ("post-phases", published::phase_table(&self.quoted, &self.rows)),
        ];
        let fixed = fixed.into_iter().filter_map(|(id, table)| Some((id.to_owned(), table?)));
        let profiles = self.workloads.iter().map(|subject| &subject.name).flat_map(|name| {
            let phases = (format!("phases-{name}"), self.phase_table(name));
            [phases, (format!("calls-{name}"), self.call_table(name))]
        });
        fixed.chain(profiles).map(|(id, table)| Section { id, table }).collect()
    }

    fn introduction(&self) -> String {
        format!(
            "A workload is a statement to prove, with its settings. For each one, a verifier \
             contract was deployed on a dev node and checked a real proof in a transaction. It \
             was built in up to three ways, all from one Solidity source, by solc {} with the \
             same settings, and each build checked the same proof. The software build calls none \
             of our precompiles. The published-set build calls those that were published before, \
             at their published prices. The precompiles build calls those of the EIP draft. Each \
             ran on a node with just those precompiles. Over GF(2^128) there is also a mulfield \
             build, which uses the drafted opcode on a node that has it, and checks a proof in \
             the opcode's basis.",
            self.solc
        )
    }

    fn markdown(&self) -> String {
        let sections = self.sections().into_iter().map(|Section { table, .. }| {
            format!("\n## {}\n\n{}", escape(&table.title), table.markdown())
        });
        let sections: String = sections.collect();
        format!("# {TITLE}\n{sections}\n## Method\n\n{}\n", self.introduction())
    }

    fn html(&self) -> Result<String, Error> {
        let first = &self.workloads[0].name;
        let section = |Section { id, table }| {
            let chart = match id.as_str() {
                "binary" => self.binary_chart()?,
                "signatures" => self.signature_chart()?,
                "break-even" => self.break_even_chart()?,
                "gas" => self.execution_chart()?,
                "saving" => self.fork_chart(first)?,
                "ablation" => self.ablation_chart()?,
                id if id.strip_prefix("phases-") == Some(first) => self.phase_chart(first)?,
                _ => String::new(),
            };
            let Table { title, lead, header, word_columns, rows, notes } = table;
            Ok(context! { id, title, lead, header, word_columns, rows, notes, chart })
        };
        let sections: Result<Vec<Value>, Error> =
            self.sections().into_iter().map(section).collect();
        let graphs = self.rows_of(first).map(|row| Ok(percent_encode(&flame_graph(row)?)));
        let page = context! {
            title => TITLE,
            introduction => self.introduction(),
            sections => sections?,
            flame_graphs => graphs.collect::<Result<Vec<_>, Error>>()?,
        };
        // The name's extension turns on HTML escaping.
        let template = include_str!("page.html");
        Environment::new().render_named_str("page.html", template, page).map_err(Error::drawing)
    }
}

fn flame_graph(row: &Row) -> Result<String, Error> {
    Ok(row.measured.profile.flame_graph(&format!("{}, {}", row.workload, row.arithmetic))?)
}

/// The characters that a data URL cannot hold. The template escapes those of HTML.
fn percent_encode(svg: &str) -> String {
    svg.replace('%', "%25").replace('#', "%23").replace('\n', "%0A")
}
