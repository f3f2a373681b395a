//! An answer that has to be JSON of a given shape.

use boon::{CompileError, Compiler, SchemaIndex, Schemas, SchemeUrlLoader};
use matins_domain::text::one_line;
use matins_domain::{Failure, Result};
use serde_json::Value;

const LARGEST: usize = 20_000;
const ADDRESS: &str = "urn:matins:output";

pub struct Schema {
    text: String,
    compiled: Schemas,
    root: SchemaIndex,
}

impl Schema {
    pub fn new(schema: Value) -> Result<Self> {
        let (text, mut compiler, mut compiled) = (schema.to_string(), Compiler::new(), Schemas::new());
        if text.len() > LARGEST {
            return Err(Failure::rephrase(format_args!("a schema has at most {LARGEST} bytes")));
        }
        // It knows no scheme, so a `$ref` can open no file.
        compiler.use_loader(Box::new(SchemeUrlLoader::new()));
        let unusable = |error: CompileError| {
            Failure::rephrase(format_args!(
                "the schema cannot be used: {}",
                one_line(&format!("{error:#}"), 400)
            ))
        };
        compiler.add_resource(ADDRESS, schema).map_err(unusable)?;
        let root = compiler.compile(ADDRESS, &mut compiled).map_err(unusable)?;
        Ok(Self { text, compiled, root })
    }

    pub(super) fn instruction(&self) -> String {
        format!(
            "A program reads your last message. It must be one JSON value, and nothing else, that fits this schema:\n{}",
            self.text
        )
    }

    /// The error says what is wrong, for the model. `vet` is applied to each text in the value.
    pub(super) fn read(&self, answer: &str, vet: &dyn Fn(&str) -> String) -> Result<Value, String> {
        let fenced =
            answer.trim().strip_prefix("```").and_then(|rest| rest.split_once('\n')?.1.strip_suffix("```"));
        let value = serde_json::from_str(fenced.unwrap_or(answer))
            .map_err(|error| format!("it is not JSON: {error}"))?;
        let value = vetted(value, vet);
        self.compiled.validate(&value, self.root).map_err(|error| one_line(&format!("{error:#}"), 600))?;
        Ok(value)
    }
}

fn vetted(value: Value, vet: &dyn Fn(&str) -> String) -> Value {
    match value {
        Value::String(text) => vet(&text).into(),
        Value::Array(entries) => entries.into_iter().map(|entry| vetted(entry, vet)).collect(),
        Value::Object(fields) => {
            fields.into_iter().map(|(name, field)| (vet(&name), vetted(field, vet))).collect()
        }
        other => other,
    }
}
