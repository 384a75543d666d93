//! A root of a Debian suite, with hipze's tarball in it. Entering it needs the superuser.

use std::{
    fs::File,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, ExitStatus, Stdio},
};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::{packages, project::Project};

pub const PACKAGES: &[packages::Package] = &[("debootstrap", "/usr/sbin/debootstrap"), ("python3-pip", "pip3")];
const PREFIX: &str = "opt/hipze";
/// The working folder of all commands, which keeps their inputs, logs and kernel cache.
const WORK: &str = "work-hipze";
/// The mounts and the processes end with the command. The shell stays, since the first process ignores most signals.
const ENTER: &str = r#"mount -t proc proc "$0/proc"; mount --rbind /dev "$0/dev"; mount --rbind /sys "$0/sys"
    chroot "$0" "$@"; exit"#;

pub struct Root<'a> {
    pub sh: &'a Shell,
    path: PathBuf,
    arch: Option<&'a str>,
}

impl<'a> Root<'a> {
    pub fn open(project: &'a Project, suite: &str, path: PathBuf, arch: Option<&'a str>) -> Result<Self> {
        let (sh, path) = (&project.sh, std::path::absolute(path)?);
        ensure!(cmd!(sh, "id -u").read()? == "0", "only the superuser can make and enter a Debian root");
        if !path.join("etc/debian_version").exists() || path.join("debootstrap").exists() {
            let mirror = packages::mirror(project)?;
            // An older debootstrap has no script of this suite's name.
            let script = "/usr/share/debootstrap/scripts/sid";
            cmd!(sh, "/usr/sbin/debootstrap --variant=minbase {suite} {path} {mirror} {script}")
                .ignore_stdout()
                .run()?;
        }
        sh.create_dir(path.join(WORK))?;
        Ok(Self { sh, path, arch })
    }

    /// The same root, in which programs run their machine code for this architecture.
    pub fn with_arch(&self, arch: &'a str) -> Self {
        Self { sh: self.sh, path: self.path.clone(), arch: Some(arch) }
    }

    pub fn install_hipze(&self, tarball: &Path) -> Result<()> {
        let (sh, prefix) = (self.sh, self.path.join(PREFIX));
        // hipRTC needs its headers.
        self.install(&["g++"])?;
        sh.remove_path(&prefix)?;
        sh.create_dir(&prefix)?;
        Ok(cmd!(sh, "tar --extract --strip-components=1 --file {tarball} --directory {prefix}").quiet().run()?)
    }

    /// Installs the packages, and gives the first one's upstream version.
    pub fn install(&self, packages: &[&str]) -> Result<String> {
        let install = "env DEBIAN_FRONTEND=noninteractive apt-get install --quiet --yes --no-install-recommends";
        self.read("apt", self.command(install.split(' ')).args(packages))?;
        let version =
            self.read("apt", &mut self.command(["dpkg-query", "--show", "--showformat=${Version}", packages[0]]))?;
        let version = version.split_once(':').map_or(&*version, |(_epoch, rest)| rest);
        Ok(version.split(['-', '+', '~']).next().unwrap_or_default().into())
    }

    /// Installs PyPI's packages for this version of Python, in a folder of the working folder.
    pub fn install_wheels(&self, folder: &str, python: &str, packages: &[&str]) -> Result<()> {
        let folder = self.work().join(folder);
        let platforms = ["_2_34", "_2_28", "2014"].map(|version| format!("--platform=manylinux{version}_x86_64"));
        // The host's pip is the one that is set up to reach PyPI.
        let command = cmd!(self.sh, "pip3 install --quiet --upgrade --root-user-action=ignore --target {folder}");
        let command = command.args(["--only-binary=:all:", "--python-version", python]).args(platforms);
        Ok(command.args(packages).ignore_stdout().run()?)
    }

    /// The name of the first device.
    pub fn device(&self) -> Result<String> {
        let info = self.read("info", &mut self.command([&format!("/{PREFIX}/bin/hipze"), "info"]))?;
        let name = info.lines().find_map(|line| line.trim().strip_prefix("device 0: "));
        Ok(name.context("hipze finds no device in the root")?.into())
    }

    /// The host's path of one in the root.
    pub fn outside(&self, path: &str) -> PathBuf {
        self.path.join(path.trim_start_matches('/'))
    }

    pub fn work(&self) -> PathBuf {
        self.path.join(WORK)
    }

    pub fn command<'w>(&self, words: impl IntoIterator<Item = &'w str>) -> Command {
        let mut command = Command::new("unshare");
        command.args(["--mount", "--pid", "--fork", "--kill-child", "sh", "-ec", ENTER]).arg(&self.path);
        command.args(["env", &format!("--chdir=/{WORK}"), &format!("HOME=/{WORK}"), "PATH=/usr/sbin:/usr/bin"]);
        command.args(words).stdin(Stdio::null());
        command
    }

    pub fn on_hipze<'w>(&self, words: impl IntoIterator<Item = &'w str>) -> Command {
        let mut command = self.command([&format!("/{PREFIX}/bin/hipze"), "run"]);
        command.args(words).envs(self.arch.map(|arch| ("HIPZE_ARCH", arch)));
        command
    }

    pub fn log(&self, name: &str) -> Result<File> {
        Ok(File::options().create(true).append(true).open(self.work().join(format!("{name}.log")))?)
    }

    /// A command's status, its output and its messages. Both also go to the log of this name.
    pub fn run(&self, log: &str, command: &mut Command) -> Result<(ExitStatus, String, String)> {
        let output = command.output()?;
        self.log(log)?.write_all(&[&output.stdout[..], &output.stderr].concat())?;
        let [out, error] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
        Ok((output.status, out, error))
    }

    /// The output of a command that must succeed.
    pub fn read(&self, log: &str, command: &mut Command) -> Result<String> {
        let (status, output, _) = self.run(log, command)?;
        ensure!(status.success(), "a command failed; see {}/{log}.log", self.work().display());
        Ok(output)
    }
}
