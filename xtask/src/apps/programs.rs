//! Applications that compile their kernels with hipRTC.

use anyhow::{Context, Result};

use super::{Row, root::Root};

const WORD: &str = "zebra42";

pub fn hashcat(root: &Root) -> Result<Row> {
    let version = root.install(&["hashcat"])?;
    root.sh.write_file(root.work().join("words"), format!("alpha\n{WORD}\ngamma\n"))?;
    let hashers = [
        ("0", format!("printf {WORD} | md5sum")),
        ("1400", format!("printf {WORD} | sha256sum")),
        ("3200", format!("perl -e 'print crypt(q({WORD}), q($2b$04$abcdefghijklmnopqrstuu))'")),
    ];
    let mut cracked = 0;
    for (mode, hasher) in &hashers {
        let output = root.read("hashcat", &mut root.command(["sh", "-c", hasher]))?;
        let hash = output.split(' ').next().unwrap_or_default();
        let mut command =
            root.on_hipze("hashcat -a 0 --potfile-disable --backend-ignore-opencl --backend-ignore-cuda -m".split(' '));
        let (_, output, _) = root.run("hashcat", command.args([mode, hash, "words"]))?;
        cracked += usize::from(output.contains(&format!("{hash}:{WORD}")));
    }
    Ok(Row {
        software: format!("hashcat {version}"),
        command: "`hashcat -a 0` on an MD5, a SHA-256 and a bcrypt hash".into(),
        result: format!("Cracks {cracked} of {}", hashers.len()),
        has_passed: cracked == hashers.len(),
    })
}

/// Its test compares the forces of each platform with those of its reference.
pub fn openmm(root: &Root) -> Result<Row> {
    root.install(&["python3"])?;
    let python = root.read("openmm", &mut root.command(["py3versions", "--default", "--version"]))?;
    root.install_wheels("openmm", python.trim(), &["OpenMM[hip6]"])?;
    let mut command = root.on_hipze(["env", "PYTHONPATH=openmm", "python3", "-m", "openmm.testInstallation"]);
    let (_, output, _) = root.run("openmm", &mut command)?;
    let after = |start: &str| output.lines().find_map(|line| line.strip_prefix(start));
    let difference = after("Reference vs. HIP: ").and_then(|number| number.parse::<f64>().ok());
    Ok(Row {
        software: format!(
            "OpenMM {}, from the wheel `OpenMM-HIP-6`",
            after("OpenMM Version: ").context("OpenMM did not start")?
        ),
        command: "`python -m openmm.testInstallation`".into(),
        result: difference.map_or("**No forces**".into(), |it| {
            format!("The forces' median difference from its reference is {it:.1e}")
        }),
        has_passed: difference.is_some() && output.contains("All differences are within tolerance"),
    })
}
