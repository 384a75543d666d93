//! Choosing devices: `HIPZE_DEVICE`'s filters and `HIP_VISIBLE_DEVICES`'s list.

/// What filters can ask of a root device.
pub struct Candidate {
    pub is_gpu: bool,
    pub vendor: u32,
    pub sub_devices: usize,
}

/// A root device's index, and a sub-device's within it.
pub type Choice = (usize, Option<usize>);

const VENDORS: [(&str, u32); 3] = [("intel", 0x8086), ("nvidia", 0x10de), ("amd", 0x1002)];

/// The devices that a list of filters picks, each once, in the order of the filters.
///
/// A filter is `[level_zero:][gpu|cpu][:vendor][:index[.sub-device]]`. The index counts the devices that the words
/// before it match. `*` matches anything.
pub fn select(filters: &str, candidates: &[Candidate]) -> Result<Vec<Choice>, String> {
    let mut chosen = Vec::new();
    for filter in normalize(filters).split([',', ';']).filter(|filter| !filter.is_empty()) {
        for choice in select_one(filter, candidates)? {
            if !chosen.contains(&choice) {
                chosen.push(choice);
            }
        }
    }
    if chosen.is_empty() { Err("no device matches".into()) } else { Ok(chosen) }
}

fn select_one(filter: &str, candidates: &[Candidate]) -> Result<Vec<Choice>, String> {
    let mut roots: Vec<usize> = (0..candidates.len()).collect();
    let mut words = filter.split(':');
    while let Some(word) = words.next() {
        if let Some((_, vendor)) = VENDORS.iter().find(|(name, _)| *name == word) {
            roots.retain(|&root| candidates[root].vendor == *vendor);
        } else if word == "gpu" || word == "cpu" {
            roots.retain(|&root| candidates[root].is_gpu == (word == "gpu"));
        } else if word != "level_zero" && word != "*" {
            let unknown = || format!("`{word}` is not gpu, cpu, intel, nvidia, or an index at the end of a filter");
            let index = |text: &str| (text != "*").then(|| text.parse::<usize>().map_err(|_| unknown())).transpose();
            let (root, sub) = word.split_once('.').map_or((word, None), |(root, sub)| (root, Some(sub)));
            let (root, sub) = (index(root)?, sub.map(index).transpose()?);
            if words.next().is_some() {
                return Err(unknown());
            }
            let picks = |wanted: Option<usize>, index| wanted.is_none_or(|wanted| wanted == index);
            let roots = roots.into_iter().enumerate().filter(|&(index, _)| picks(root, index)).map(|(_, root)| root);
            let Some(sub) = sub else { return Ok(roots.map(|root| (root, None)).collect()) };
            let subs = |root: usize| (0..candidates[root].sub_devices).map(move |index| (root, index));
            let subs = roots.flat_map(subs).filter(|&(_, index)| picks(sub, index));
            return Ok(subs.map(|(root, index)| (root, Some(index))).collect());
        }
    }
    Ok(roots.into_iter().map(|root| (root, None)).collect())
}

/// A UUID in the 64 bits that AMD's tools have for one. Either half alone may be the same for several devices.
pub fn short_id(uuid: &[u8; 16]) -> u64 {
    let uuid = u128::from_be_bytes(*uuid);
    (uuid >> 64) as u64 ^ uuid as u64
}

/// The indices that `HIP_VISIBLE_DEVICES` names, by number, as `GPU-<start of the UUID>` or as `GPU-<short ID>`. As on
/// AMD, the list ends at its first entry that names no device, and repeats are dropped.
pub fn visible(list: &str, uuids: &[[u8; 16]]) -> Vec<usize> {
    let hex = |uuid: &[u8; 16]| format!("{:032x}", u128::from_be_bytes(*uuid));
    let find = |entry: &str| match entry.strip_prefix("gpu-") {
        Some(start) if !start.is_empty() => {
            let is_it =
                |uuid| hex(uuid).starts_with(&start.replace('-', "")) || format!("{:016x}", short_id(uuid)) == start;
            uuids.iter().position(is_it)
        }
        _ => entry.parse().ok().filter(|&index| index < uuids.len()),
    };
    let mut indices = Vec::new();
    for index in normalize(list).split(',').map_while(find) {
        if !indices.contains(&index) {
            indices.push(index);
        }
    }
    indices
}

/// Drops white space and case.
fn normalize(text: &str) -> String {
    text.split_whitespace().collect::<String>().to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pick(filters: &str) -> Result<Vec<Choice>, String> {
        let device = |is_gpu, vendor, sub_devices| Candidate { is_gpu, vendor, sub_devices };
        select(filters, &[device(false, 0x8086, 0), device(true, 0x10de, 0), device(true, 0x8086, 2)])
    }

    #[test]
    fn filters_pick_by_kind_vendor_and_index() {
        assert_eq!(pick("gpu"), Ok(vec![(1, None), (2, None)]));
        assert_eq!(pick("GPU : 1"), Ok(vec![(2, None)]));
        assert_eq!(pick("level_zero:gpu:0"), Ok(vec![(1, None)]));
        assert_eq!(pick("gpu:intel"), Ok(vec![(2, None)]));
        assert_eq!(pick("cpu, nvidia, 0, gpu:7"), Ok(vec![(0, None), (1, None)]));
    }

    #[test]
    fn filters_pick_sub_devices() {
        assert_eq!(pick("gpu:1.1"), Ok(vec![(2, Some(1))]));
        assert_eq!(pick("gpu:*.*"), Ok(vec![(2, Some(0)), (2, Some(1))]));
    }

    #[test]
    fn bad_filters_say_why() {
        assert!(pick("fpga").unwrap_err().contains("`fpga`"));
        assert!(pick("0:gpu").unwrap_err().contains("`0`"));
        for nothing in ["cpu:nvidia", "gpu:2", "gpu:0.0", ","] {
            assert_eq!(pick(nothing), Err("no device matches".into()));
        }
    }

    #[test]
    fn the_visible_list_ends_at_its_first_bad_entry() {
        let uuids = [[0x11; 16], [0xab; 16], [0x33; 16]];
        assert_eq!(visible("2, 0,2", &uuids), [2, 0]);
        assert_eq!(visible("1,-1,0", &uuids), [1]);
        assert_eq!(visible("GPU-ABAB-ab,0,3,2", &uuids), [1, 0]);
        assert!(visible("-1", &uuids).is_empty());
    }
}
