//! The options that name a rule, and the folders that its file may be in.

use std::path::{Path, PathBuf};

use super::Usage;
use crate::{
    formats::{Reader, rules},
    model::{
        rule::{RuleError, RuleString},
        topology::Universe,
    },
};

#[derive(clap::Args, Clone, Default, PartialEq)]
pub(crate) struct RuleArguments {
    /// A rule or its name, such as B36/S23, 345/2/4, WireWorld or B3/S23:T100,80 [default: the file's, else B3/S23]
    #[arg(long, help_heading = "Board")]
    rule: Option<String>,
    /// Another folder of .rule files; it may be given more than once
    #[arg(long = "rules", help_heading = "Board", value_name = "DIR", value_parser = folder)]
    pub folders: Vec<PathBuf>,
}

impl RuleArguments {
    fn look_up(&self, pattern: Option<&Path>) -> Result<Option<RuleString>, RuleError> {
        let own = pattern.filter(|path| path.is_file()).map(rules::folder_of);
        let folders: Vec<PathBuf> = own.into_iter().chain(self.folders.clone()).collect();
        self.rule.as_ref().map(|text| rules::typed(text, &folders)).transpose()
    }

    /// The rule that was asked for, where there is no pattern.
    pub fn find(&self) -> Result<Option<RuleString>, Usage> {
        self.look_up(None).map_err(misused)
    }

    /// A reader of `pattern` under the rule that was asked for, and the grid that came with that.
    pub fn reader(&self, pattern: &Path) -> Result<(Reader, Option<Universe>), Usage> {
        let reader = Reader { rule_folders: self.folders.clone(), ..Reader::default() };
        match (self.look_up(Some(pattern)), self.rule.as_deref().map(RuleString::split)) {
            (Err(RuleError::Missing { rule, .. }), Some((_, grid))) if pattern.is_file() || pattern == "-" => {
                Ok((Reader { rule_name: Some(rule), ..reader }, grid.map_err(|error| misused(error.into()))?))
            }
            (found, _) => {
                let given = found.map_err(misused)?;
                Ok((Reader { rule: given.map(|given| given.rule), ..reader }, given.and_then(|given| given.universe)))
            }
        }
    }
}

fn misused(error: RuleError) -> Usage {
    Usage(format!("{}rule: {error}", if crate::host::IS_BROWSER { "" } else { "--" }))
}

fn folder(text: &str) -> Result<PathBuf, &'static str> {
    Some(PathBuf::from(text)).filter(|path| path.is_dir()).ok_or("there is no such folder")
}
