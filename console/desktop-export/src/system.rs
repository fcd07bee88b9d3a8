//! The systems that a game can be exported to.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Os {
    Linux,
    Windows,
    MacOs,
}

impl Os {
    /// As Rust names it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Linux => "linux",
            Self::Windows => "windows",
            Self::MacOs => "macos",
        }
    }

    /// What a program's name must end in for a double click to start it.
    pub fn extension(self) -> Option<&'static str> {
        match self {
            Self::Linux => None,
            Self::Windows => Some("exe"),
            Self::MacOs => Some("app"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct System {
    /// What `--target` calls it, and the folder of its runtimes.
    pub name: &'static str,
    pub os: Os,
    /// As Rust names it.
    pub processor: &'static str,
}

impl System {
    pub const LINUX: Self = Self { name: "linux", os: Os::Linux, processor: "x86_64" };
    pub const LINUX_ARM64: Self = Self { name: "linux-arm64", os: Os::Linux, processor: "aarch64" };
    pub const WINDOWS: Self = Self { name: "windows", os: Os::Windows, processor: "x86_64" };
    pub const MACOS: Self = Self { name: "macos", os: Os::MacOs, processor: "aarch64" };

    pub(crate) fn is_this_one(self) -> bool {
        self.os.name() == std::env::consts::OS && self.processor == std::env::consts::ARCH
    }

    /// The name of its release archive, and of the folder inside that.
    pub(crate) fn archive(self) -> String {
        format!("sandpit-{}-{}-{}", env!("CARGO_PKG_VERSION"), self.os.name(), self.processor)
    }
}
