//! A user unit that keeps `serve` running.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, ensure};
use ingrain_service::Config;
use ingrain_text::say;
use serde_json::json;

use crate::context::{Context, note};

const LABEL: &str = "ingrain";
/// Only a file that says this is replaced or removed.
const MARK: &str = "Written by `ingrain service install`.";

#[derive(clap::Args)]
pub struct Unit {
    #[command(subcommand)]
    verb: Verb,
    /// [default: launchd on macOS, and otherwise systemd]
    #[arg(long, global = true)]
    init: Option<Init>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::Subcommand)]
enum Verb {
    /// Write the unit, and say how to start it
    Install,
    /// Remove the unit, and say how to stop it
    Uninstall,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Init {
    Systemd,
    Launchd,
}

impl Init {
    fn file(self, context: &Context) -> anyhow::Result<PathBuf> {
        let variable = |name: &str| context.options.environment.get(name).map(PathBuf::from);
        let home = variable("HOME").context("HOME is not set, so the unit has no place")?;
        Ok(match self {
            Self::Systemd => variable("XDG_CONFIG_HOME")
                .unwrap_or_else(|| home.join(".config"))
                .join(format!("systemd/user/{LABEL}.service")),
            Self::Launchd => home.join(format!("Library/LaunchAgents/{LABEL}.plist")),
        })
    }

    fn text(self, program: &Path, home: &Path) -> String {
        let [program, home] = [program, home].map(|path| self.escaped(&path.to_string_lossy()));
        match self {
            Self::Systemd => format!(
                "# {MARK}\n[Unit]\nDescription=Ingrain\n\n\
                 [Service]\nExecStart=\"{program}\" serve\nEnvironment=\"INGRAIN_HOME={home}\"\nRestart=on-failure\nRestartSec=10\n\n\
                 [Install]\nWantedBy=default.target\n"
            ),
            Self::Launchd => format!(
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!-- {MARK} -->\n<plist version=\"1.0\"><dict>\n\
                 <key>Label</key><string>{LABEL}</string>\n\
                 <key>ProgramArguments</key><array><string>{program}</string><string>serve</string></array>\n\
                 <key>EnvironmentVariables</key><dict><key>INGRAIN_HOME</key><string>{home}</string></dict>\n\
                 <key>StandardErrorPath</key><string>{home}/serve.log</string>\n\
                 <key>RunAtLoad</key><true/>\n<key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>\n\
                 </dict></plist>\n"
            ),
        }
    }

    fn escaped(self, path: &str) -> String {
        match self {
            Self::Systemd => {
                path.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('%', "%%")
            }
            Self::Launchd => path.replace('&', "&amp;").replace('<', "&lt;"),
        }
    }

    fn next_step(self, verb: Verb) -> String {
        match (self, verb) {
            (Self::Systemd, Verb::Install) => {
                format!(
                    "systemctl --user daemon-reload && systemctl --user enable --now {LABEL} && loginctl enable-linger"
                )
            }
            (Self::Systemd, Verb::Uninstall) => {
                format!("systemctl --user stop {LABEL} && systemctl --user daemon-reload")
            }
            (Self::Launchd, Verb::Install) => {
                format!("launchctl bootstrap gui/$(id -u) ~/Library/LaunchAgents/{LABEL}.plist")
            }
            (Self::Launchd, Verb::Uninstall) => format!("launchctl bootout gui/$(id -u)/{LABEL}"),
        }
    }
}

impl Unit {
    pub async fn run(self, context: &Context) -> anyhow::Result<()> {
        let home = &context.options.home;
        let language = Config::load(home).unwrap_or_default().language();
        let init = self.init.unwrap_or(if cfg!(target_os = "macos") { Init::Launchd } else { Init::Systemd });
        let file = init.file(context)?;
        let (name, existed, folder) =
            (file.display().to_string(), file.exists(), file.parent().unwrap_or(&file));
        ensure!(
            !existed || fs::read_to_string(&file).context(name.clone())?.contains(MARK),
            say!(
                language,
                "{name} was not written by Ingrain, and is left alone",
                "{name} 不是 Ingrain 写的，已保持不变"
            )
        );
        let next = init.next_step(self.verb);
        let text = match self.verb {
            Verb::Install => {
                let unit = init.text(&std::env::current_exe()?, home.path());
                fs::create_dir_all(folder).and_then(|()| fs::write(&file, unit)).context(name.clone())?;
                note(say!(
                    language,
                    "The service does not see this shell's variables: keep keys in {}.",
                    "服务看不到当前 shell 的环境变量：请把密钥放在 {}。",
                    home.secrets_file().display()
                ));
                say!(language, "Wrote {name}. To start it:\n  {next}", "已写入 {name}。启动：\n  {next}")
            }
            Verb::Uninstall if existed => {
                fs::remove_file(&file).context(name.clone())?;
                // The link that `systemctl enable` made, if it did.
                fs::remove_file(folder.join(format!("default.target.wants/{LABEL}.service"))).ok();
                say!(language, "Removed {name}. To stop it:\n  {next}", "已删除 {name}。停止：\n  {next}")
            }
            Verb::Uninstall => say!(language, "There is no {name}.", "{name} 不存在。"),
        };
        Ok(context.report(&json!({"file": file, "existed": existed, "next": next}), || text)?)
    }
}
