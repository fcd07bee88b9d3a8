//! The Language Server Protocol, on standard input and output.

mod convert;
mod requests;

use crate::{Document, Modules, Opened};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self, Notification as _};
use lsp_types::request::{self, Request as _};
use lsp_types::{
    CompletionOptions, OneOf, PublishDiagnosticsParams, RenameOptions, ServerCapabilities, SignatureHelpOptions,
    TextDocumentSyncKind, TextDocumentSyncOptions,
};
use serde_json::json;
use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::path::PathBuf;

/// Serves one editor until it says to exit, or goes away.
pub fn serve(modules: &dyn Modules) -> Result<(), Box<dyn Error>> {
    let (connection, threads) = Connection::stdio();
    let (id, _) = connection.initialize_start()?;
    let about = json!({"name": "sandpit", "version": env!("CARGO_PKG_VERSION")});
    connection.initialize_finish(id, json!({"capabilities": capabilities(), "serverInfo": about}))?;
    let mut server = Server { saved: modules, open: BTreeMap::new(), stale: BTreeSet::new() };
    for message in &connection.receiver {
        match message {
            Message::Request(request) if connection.handle_shutdown(&request)? => break,
            Message::Request(request) => connection.sender.send(server.answer(request).into())?,
            Message::Notification(notification) => server.take_note(notification),
            Message::Response(_) => {}
        }
        // While the user types faster than this checks, only the latest text is worth checking.
        while connection.receiver.is_empty()
            && let Some(uri) = server.stale.pop_first()
        {
            connection.sender.send(server.report(&uri)?.into())?;
        }
    }
    drop(connection);
    Ok(threads.join()?)
}

fn capabilities() -> ServerCapabilities {
    let triggers = |characters: &str| Some(characters.chars().map(String::from).collect());
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::FULL),
        save: Some(true.into()),
        ..Default::default()
    };
    ServerCapabilities {
        text_document_sync: Some(sync.into()),
        completion_provider: Some(CompletionOptions { trigger_characters: triggers(".$\""), ..Default::default() }),
        signature_help_provider: Some(SignatureHelpOptions {
            trigger_characters: triggers("(,"),
            ..Default::default()
        }),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        rename_provider: Some(OneOf::Right(RenameOptions {
            prepare_provider: Some(true),
            work_done_progress_options: Default::default(),
        })),
        document_symbol_provider: Some(OneOf::Left(true)),
        document_formatting_provider: Some(OneOf::Left(true)),
        ..Default::default()
    }
}

struct Server<'a> {
    saved: &'a dyn Modules,
    /// By URI.
    open: BTreeMap<String, OpenFile>,
    /// The URIs whose diagnostics are out of date.
    stale: BTreeSet<String>,
}

struct OpenFile {
    path: PathBuf,
    text: String,
    version: i32,
}

impl Server<'_> {
    /// Asks about a document, if it is open.
    fn ask<T>(&self, uri: &str, question: impl FnOnce(&Document) -> T) -> Option<T> {
        let texts = self.open.values().map(|open| (&*open.path, &*open.text)).collect();
        let modules = Opened { saved: self.saved, texts };
        self.open.get(uri).map(|open| question(&Document::new(&open.path, &open.text, &modules)))
    }

    fn take_note(&mut self, note: Notification) {
        fn parameters<N: notification::Notification>(note: &Notification) -> Option<N::Params> {
            (note.method == N::METHOD).then(|| serde_json::from_value(note.params.clone()).ok())?
        }
        if let Some(opened) = parameters::<notification::DidOpenTextDocument>(&note) {
            let lsp_types::TextDocumentItem { uri, text, version, .. } = opened.text_document;
            self.open.insert(uri.to_string(), OpenFile { path: convert::path(&uri), text, version });
            self.stale.insert(uri.to_string());
        } else if let Some(mut changed) = parameters::<notification::DidChangeTextDocument>(&note) {
            let uri = changed.text_document.uri.to_string();
            if let Some((open, change)) = self.open.get_mut(&uri).zip(changed.content_changes.pop()) {
                open.text = change.text;
                open.version = changed.text_document.version;
                self.stale.insert(uri);
            }
        } else if let Some(closed) = parameters::<notification::DidCloseTextDocument>(&note) {
            self.open.remove(closed.text_document.uri.as_str());
            self.stale.insert(closed.text_document.uri.to_string());
        } else if note.method == notification::DidSaveTextDocument::METHOD {
            // Any of the others may import it.
            self.stale.extend(self.open.keys().cloned());
        }
    }

    fn report(&self, uri: &str) -> Result<Notification, Box<dyn Error>> {
        let version = self.open.get(uri).map(|open| open.version);
        let parsed = uri.parse()?;
        let convert = |document: &Document| {
            let positions = convert::Positions::new(&document.tree.file);
            document.diagnostics().iter().map(|it| convert::diagnostic(&positions, &parsed, it)).collect()
        };
        let diagnostics = self.ask(uri, convert).unwrap_or_default();
        let parameters = PublishDiagnosticsParams { uri: parsed, diagnostics, version };
        Ok(Notification::new(notification::PublishDiagnostics::METHOD.to_owned(), parameters))
    }

    fn answer(&self, request: Request) -> Response {
        match request.method.as_str() {
            request::Completion::METHOD => self.reply::<request::Completion>(request, requests::completion),
            request::HoverRequest::METHOD => self.reply::<request::HoverRequest>(request, requests::hover),
            request::SignatureHelpRequest::METHOD => {
                self.reply::<request::SignatureHelpRequest>(request, requests::signature)
            }
            request::GotoDefinition::METHOD => self.reply::<request::GotoDefinition>(request, requests::definition),
            request::References::METHOD => self.reply::<request::References>(request, requests::references),
            request::PrepareRenameRequest::METHOD => {
                self.try_reply::<request::PrepareRenameRequest>(request, requests::prepare_rename)
            }
            request::Rename::METHOD => self.try_reply::<request::Rename>(request, requests::rename),
            request::DocumentSymbolRequest::METHOD => {
                self.reply::<request::DocumentSymbolRequest>(request, requests::symbols)
            }
            request::Formatting::METHOD => self.reply::<request::Formatting>(request, requests::formatting),
            other => {
                Response::new_err(request.id.clone(), ErrorCode::MethodNotFound as i32, format!("no method {other}"))
            }
        }
    }

    fn reply<R: request::Request>(&self, request: Request, answer: fn(&Document, R::Params) -> R::Result) -> Response {
        self.try_reply::<R>(request, |document, parameters| Ok(answer(document, parameters)))
    }

    /// Every request that this server takes is about one open document.
    fn try_reply<R: request::Request>(
        &self,
        request: Request,
        answer: impl FnOnce(&Document, R::Params) -> Result<R::Result, String>,
    ) -> Response {
        let uri = request.params["textDocument"]["uri"].as_str().unwrap_or_default().to_owned();
        let parameters = match serde_json::from_value(request.params) {
            Ok(parameters) => parameters,
            Err(error) => return Response::new_err(request.id, ErrorCode::InvalidParams as i32, error.to_string()),
        };
        match self.ask(&uri, |document| answer(document, parameters)).transpose() {
            Ok(result) => Response::new_ok(request.id, result),
            Err(refusal) => Response::new_err(request.id, ErrorCode::RequestFailed as i32, refusal),
        }
    }
}
