//! The answer to each request.

use super::convert::{self, Positions, markdown, offset, range};
use crate::{Definition, Document, Edit, InFile, Offer, Outline, Reference};
use lsp_types::*;
use sandpit_report::SourceFile;

pub fn completion(document: &Document, asked: CompletionParams) -> Option<CompletionResponse> {
    let file = &document.tree.file;
    let completions = document.complete(offset(file, asked.text_document_position.position));
    let replaces = range(file, completions.first()?.replaces.clone());
    let items = completions.into_iter().enumerate().map(|(rank, completion)| CompletionItem {
        kind: Some(match completion.offer {
            Offer::Keyword => CompletionItemKind::KEYWORD,
            Offer::Variable => CompletionItemKind::VARIABLE,
            Offer::Function => CompletionItemKind::FUNCTION,
            Offer::Field => CompletionItemKind::FIELD,
            Offer::Module => CompletionItemKind::MODULE,
        }),
        detail: Some(completion.detail),
        documentation: Some(Documentation::MarkupContent(markdown(completion.documentation))),
        sort_text: Some(format!("{rank:06}")),
        text_edit: Some(TextEdit::new(replaces, completion.label.clone()).into()),
        label: completion.label,
        ..Default::default()
    });
    Some(items.collect::<Vec<_>>().into())
}

pub fn hover(document: &Document, asked: HoverParams) -> Option<Hover> {
    let file = &document.tree.file;
    let (span, text) = document.hover(offset(file, asked.text_document_position_params.position))?;
    Some(Hover { contents: HoverContents::Markup(markdown(text)), range: Some(range(file, span)) })
}

pub fn signature(document: &Document, asked: SignatureHelpParams) -> Option<SignatureHelp> {
    let at = offset(&document.tree.file, asked.text_document_position_params.position);
    let (label, documentation, argument) = document.signature(at)?;
    let (name, parameters) = label.strip_suffix(')')?.split_once('(')?;
    let width = |text: &str| text.encode_utf16().count() as u32;
    let mut start = width(name) + 1;
    let parameters = parameters.split(", ").map(|parameter| {
        let offsets = [start, start + width(parameter)];
        start = offsets[1] + width(", ");
        ParameterInformation { label: ParameterLabel::LabelOffsets(offsets), documentation: None }
    });
    let signature = SignatureInformation {
        parameters: Some(parameters.collect()),
        documentation: Some(Documentation::MarkupContent(markdown(documentation))),
        active_parameter: None,
        label,
    };
    Some(SignatureHelp {
        signatures: vec![signature],
        active_signature: Some(0),
        active_parameter: Some(argument as u32),
    })
}

pub fn definition(document: &Document, asked: GotoDefinitionParams) -> Option<GotoDefinitionResponse> {
    let (file, TextDocumentPositionParams { text_document, position }) =
        (&document.tree.file, asked.text_document_position_params);
    let Definition { elsewhere, span } = document.definition(offset(file, position))?;
    let location = match elsewhere {
        Some((path, text)) => Location::new(convert::uri(&path)?, range(&SourceFile::new("", &text), span)),
        None => Location::new(text_document.uri, range(file, span)),
    };
    Some(location.into())
}

/// A file's places in the protocol's terms. `own` is the document that was asked about.
fn located<T, U>(found: InFile<T>, own: &Uri, convert: impl Fn(&Positions, T) -> Option<U>) -> Option<(Uri, Vec<U>)> {
    let uri = found.path.as_deref().map_or_else(|| Some(own.clone()), convert::uri)?;
    let file = SourceFile::new("", &found.text);
    let positions = Positions::new(&file);
    Some((uri, found.items.into_iter().filter_map(|item| convert(&positions, item)).collect()))
}

pub fn references(document: &Document, asked: ReferenceParams) -> Option<Vec<Location>> {
    let TextDocumentPositionParams { text_document, position } = asked.text_document_position;
    let wanted = |positions: &Positions, Reference { span, declares }| {
        (asked.context.include_declaration || !declares).then(|| positions.range(span))
    };
    let files = document.references(offset(&document.tree.file, position)).into_iter();
    let files = files.filter_map(|found| located(found, &text_document.uri, wanted));
    Some(files.flat_map(|(uri, ranges)| ranges.into_iter().map(move |it| Location::new(uri.clone(), it))).collect())
}

pub fn prepare_rename(
    document: &Document,
    asked: TextDocumentPositionParams,
) -> Result<Option<PrepareRenameResponse>, String> {
    let file = &document.tree.file;
    Ok(Some(PrepareRenameResponse::Range(range(file, document.name_to_rename(offset(file, asked.position))?))))
}

pub fn rename(document: &Document, asked: RenameParams) -> Result<Option<WorkspaceEdit>, String> {
    let TextDocumentPositionParams { text_document, position } = asked.text_document_position;
    let renaming = document.rename(offset(&document.tree.file, position), &asked.new_name)?;
    let edit = |positions: &Positions, Edit { span, text }| Some(TextEdit::new(positions.range(span), text));
    let changes = renaming.edits.into_iter().filter_map(|found| located(found, &text_document.uri, edit));
    Ok(Some(WorkspaceEdit::new(changes.collect())))
}

#[expect(deprecated, reason = "the struct has a deprecated field, and no default")]
pub fn symbols(document: &Document, asked: DocumentSymbolParams) -> Option<DocumentSymbolResponse> {
    let positions = Positions::new(&document.tree.file);
    let symbol = |Outline { name, is_function, span }| SymbolInformation {
        name,
        kind: if is_function { SymbolKind::FUNCTION } else { SymbolKind::VARIABLE },
        location: Location::new(asked.text_document.uri.clone(), positions.range(span)),
        tags: None,
        deprecated: None,
        container_name: None,
    };
    Some(DocumentSymbolResponse::Flat(document.outline().into_iter().map(symbol).collect()))
}

/// One edit, which leaves out the lines that stay the same at either end, so that the cursor mostly stays put.
pub fn formatting(document: &Document, _: DocumentFormattingParams) -> Option<Vec<TextEdit>> {
    let file = &document.tree.file;
    let old = document.tree.file.text;
    let new = sandpit_syntax::format(file.name, old).ok()?;
    if new == old {
        return Some(Vec::new());
    }
    let lines = |text| str::split_inclusive(text, '\n');
    let same = |(old, new): (&str, &str)| (old == new).then_some(old.len());
    let head: usize = lines(old).zip(lines(&new)).map_while(same).sum();
    let tail: usize = lines(&old[head..]).rev().zip(lines(&new[head..]).rev()).map_while(same).sum();
    let replacement = new[head..new.len() - tail].trim_start_matches('\u{feff}');
    Some(vec![TextEdit::new(range(file, head..old.len() - tail), replacement.to_owned())])
}
