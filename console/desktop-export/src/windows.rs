//! Gives a runtime for Windows the game's name, version and icon, and has it start without a terminal.

use crate::Game;
use editpe::constants::{
    CODE_PAGE_ID_EN_US, IMAGE_SUBSYSTEM_WINDOWS_GUI, LANGUAGE_ID_EN_US, VS_FILE_DESCRIPTION, VS_FILE_VERSION,
    VS_INTERNAL_NAME, VS_PRODUCT_NAME, VS_PRODUCT_VERSION,
};
use editpe::types::{FixedFileInfo, VersionU16, VersionU32};
use editpe::{DataDirectoryType, Image, ResourceEntryName, VersionInfo, VersionStringTable};
use sandpit_report::Diagnostic;
use std::error::Error;

/// Where the address of the headers is, and where among them a 64-bit program says how to find its certificate.
const HEADERS_POINTER: usize = 0x3c;
const CERTIFICATE_ENTRY: std::ops::Range<usize> = 168..176;

pub(crate) fn dress(program: &[u8], game: &Game) -> Result<Vec<u8>, Diagnostic> {
    let edit = || -> Result<Vec<u8>, Box<dyn Error>> {
        let mut image = Image::parse(unsigned(program)?)?;
        let mut resources = image.resource_directory().cloned().unwrap_or_default();
        for kind in [editpe::constants::RT_ICON, editpe::constants::RT_GROUP_ICON] {
            resources.root_mut().remove(ResourceEntryName::ID(kind.into()));
        }
        resources.set_main_icon(game.icon.ico())?;
        resources.set_version_info(&version_info(game))?;
        image.set_resource_directory(resources)?;
        image.set_subsystem(IMAGE_SUBSYSTEM_WINDOWS_GUI);
        Ok(image.data().to_vec())
    };
    edit().map_err(|cause| Diagnostic::error(format!("cannot use this runtime for Windows: {cause}")))
}

/// The program alone. A signature of the runtime would not hold for the game, and would stand in the way of the author's.
fn unsigned(program: &[u8]) -> Result<Vec<u8>, Box<dyn Error>> {
    const DAMAGED: &str = "its headers are damaged";
    let image = Image::parse(program)?;
    let Some(certificate) = image.data_directory(DataDirectoryType::CertificateTable).filter(|table| table.size > 0)
    else {
        return Ok(program.to_vec());
    };
    let mut program = program[..program.len().min(certificate.virtual_address as usize)].to_vec();
    let headers = program.get(HEADERS_POINTER..).and_then(<[u8]>::first_chunk).ok_or(DAMAGED)?;
    let headers = u32::from_le_bytes(*headers) as usize;
    program.get_mut(headers..).and_then(|headers| headers.get_mut(CERTIFICATE_ENTRY)).ok_or(DAMAGED)?.fill(0);
    Ok(program)
}

fn version_info(game: &Game) -> VersionInfo {
    let [major, minor, patch] = game.version().map(u32::from);
    let version = VersionU32 { major: major << 16 | minor, minor: patch << 16 };
    let package = game.plan.root();
    let strings = [
        (VS_PRODUCT_NAME, game.title()),
        (VS_FILE_DESCRIPTION, game.title()),
        (VS_INTERNAL_NAME, package.identity.name.clone()),
        (VS_PRODUCT_VERSION, package.version.clone()),
        (VS_FILE_VERSION, package.version.clone()),
    ];
    VersionInfo {
        info: FixedFileInfo { file_version: version, product_version: version, ..FixedFileInfo::default() },
        strings: vec![VersionStringTable {
            key: format!("{LANGUAGE_ID_EN_US:04X}{CODE_PAGE_ID_EN_US:04X}"),
            strings: strings.into_iter().map(|(name, value)| (name.to_owned(), value)).collect(),
        }],
        vars: vec![VersionU16 { major: LANGUAGE_ID_EN_US, minor: CODE_PAGE_ID_EN_US }],
    }
}
