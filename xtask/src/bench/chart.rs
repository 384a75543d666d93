//! Draws the tables of kernels as bars, side by side.

use std::fmt::Write;

use super::table::MEAN;

const NAME_WIDTH: f64 = 120.0;
const PANEL_WIDTH: f64 = 240.0;
const ROW_HEIGHT: f64 = 17.0;
const TOP: f64 = 62.0;
/// Room for the label of a panel's longest bar.
const LABEL_WIDTH: f64 = 56.0;
/// A table with fewer kernels is left out.
const MIN_ROWS: usize = 16;

struct Panel<'a> {
    title: &'a str,
    peer: &'a str,
    speeds: Vec<(&'a str, f64)>,
}

fn panel(table: &str) -> Option<Panel<'_>> {
    let cells = |line| str::split(line, '|').skip(1).map(str::trim).collect::<Vec<_>>();
    let heading = cells(table.lines().next()?);
    let speed = |line| Some((*cells(line).first()?, 1.0 / cells(line).get(3)?.split(' ').next()?.parse::<f64>().ok()?));
    let speeds: Vec<_> = table.lines().filter_map(speed).collect();
    let is_of_kernels = speeds.len() > MIN_ROWS && speeds.last()?.0 == MEAN;
    is_of_kernels.then(|| Panel { title: heading[0], peer: heading[2], speeds })
}

/// The SVG for a Markdown text.
pub fn draw(text: &str) -> String {
    let panels: Vec<_> = text.split("\n\n").filter_map(panel).collect();
    let names: Vec<_> = panels.iter().take(1).flat_map(|panel| &panel.speeds).map(|row| row.0).collect();
    let (width, bottom) = (NAME_WIDTH + PANEL_WIDTH * panels.len() as f64, TOP + ROW_HEIGHT * names.len() as f64);
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{}' font-family='sans-serif' font-size='11'>\n\
         <rect width='100%' height='100%' fill='white'/>\n\
         <text x='8' y='18' font-size='13'>Speed as a multiple of the peer's. The line is the peer.</text>\n",
        bottom + 8.0
    );
    let mut put = |element: String| _ = writeln!(svg, "{element}");
    let top_of = |row: usize| TOP + ROW_HEIGHT * row as f64;
    for (row, name) in names.iter().enumerate() {
        put(format!("<text x='{}' y='{}' text-anchor='end'>{name}</text>", NAME_WIDTH - 8.0, top_of(row) + 11.0));
    }
    for (index, Panel { title, peer, speeds }) in panels.iter().enumerate() {
        let left = NAME_WIDTH + PANEL_WIDTH * index as f64;
        let scale = (PANEL_WIDTH - LABEL_WIDTH) / speeds.iter().map(|row| row.1).fold(1.0, f64::max);
        put(format!("<text x='{left}' y='{}' font-weight='bold'>{title}</text>", TOP - 22.0));
        put(format!("<text x='{left}' y='{}'>Peer: {}</text>", TOP - 8.0, peer.replace('`', "")));
        for &(name, speed) in speeds {
            let Some(y) = names.iter().position(|&known| known == name).map(top_of) else { continue };
            let colour = if name == MEAN { "#1b4f8a" } else { "#8db8e3" };
            put(format!("<rect x='{left}' y='{y}' width='{:.1}' height='13' fill='{colour}'/>", speed * scale));
            put(format!("<text x='{:.1}' y='{}'>{speed:.2}</text>", left + speed.max(1.0) * scale + 4.0, y + 11.0));
        }
        put(format!("<path d='M{:.1} {}V{bottom}' stroke='black'/>", left + scale, TOP - 3.0));
    }
    svg + "</svg>\n"
}
