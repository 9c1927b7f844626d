//! The engine's report as the plan, from which every view is rendered.

use super::{faults, reasons, warnings};
use crate::engine::{Assessment, Report};
use crate::id::Id;
use crate::ledger::{Basis, Fate};
use crate::project::Rule;
use crate::text::{count, some_of};
use crate::verdict::plan::{
    EditFate, EditLines, LineRange, ManualEdit, MergeStrategy, OpenEdit, Operation, Part, Paths, Plan, Status,
    SyncKind, SyncPointView, UnitPlan,
};

const OPEN_EDITS_LISTED: usize = 5;

pub fn plan(report: &Report) -> Plan {
    Plan {
        version: 1,
        base: report.base.map(|id| id.to_string()),
        units: report.units.iter().map(unit_plan).collect(),
        warnings: report.warnings.iter().map(warnings::warning).collect(),
    }
}

pub fn unit_plan(assessment: &Assessment) -> UnitPlan {
    let Assessment { unit, facts, verdict, .. } = assessment;
    let (command, advice) = reasons::remedy(assessment);
    let manual_edits = manual_edits(assessment);
    let has_hand_edits =
        verdict.status == Status::Diverged || !verdict.open_edits.is_empty() || !manual_edits.is_empty();
    let preserves = verdict.next_operation() == Operation::Generate && has_hand_edits;
    let opinion = facts
        .opinion
        .as_ref()
        .and_then(|opinion| opinion.as_ref().ok())
        .filter(|opinion| opinion.next_operation != Operation::Verify);
    let notes = preservation_note(assessment).filter(|_| preserves).into_iter();
    UnitPlan {
        prompt: unit.prompt.clone(),
        basename: unit.basename.clone(),
        language: unit.language.clone(),
        paths: Paths {
            code: unit.code.path.clone(),
            example: unit.example.path.clone(),
            tests: unit.tests().cloned().collect(),
            inferred: unit.code.rule == Rule::Inferred,
        },
        status: verdict.status,
        origin: verdict.origin,
        adopted: assessment.adopted,
        changed: facts.changed.clone(),
        sync_point: facts
            .head
            .ledger
            .sync
            .map(|sync| SyncPointView { kind: sync_kind(sync.basis), commit: full_id(sync.commit) }),
        next_operation: verdict.next_operation(),
        follow_up_operations: verdict.operations[1..].to_vec(),
        merge_strategy: preserves.then_some(MergeStrategy::PreserveManualFixes),
        preservation_notes: notes
            .chain(opinion.into_iter().flat_map(|opinion| opinion.preservation_notes.clone()))
            .collect(),
        manual_edits,
        reason: reasons::reason(assessment),
        analysis_method: verdict.method,
        confidence: verdict.confidence,
        command,
        advice,
        open_edits: open_edits(assessment),
        lost_edits: lost_edits(assessment),
        dropped_edits: assessment.review.dropped_edits.clone(),
        waivers: assessment.review.waivers.clone(),
        changed_includes: facts.head.changed_includes.clone(),
        location: location(assessment),
        depends_on: unit.depends_on.clone(),
        model_note: model_note(assessment),
        shared_cause: verdict
            .faults
            .first()
            .filter(|_| verdict.faults.len() == 1)
            .map(|fault| faults::problem(&fault.problem)),
    }
}

fn full_id(commit: Id) -> Option<String> {
    commit.committed().map(|commit| commit.to_string())
}

fn sync_kind(basis: Basis) -> SyncKind {
    match basis {
        Basis::Fingerprint { .. } | Basis::Accepted { .. } => SyncKind::Fingerprint,
        Basis::Timestamp => SyncKind::Timestamp,
        _ => SyncKind::Commit,
    }
}

fn manual_edits(assessment: &Assessment) -> Vec<ManualEdit> {
    let mut listed = Vec::new();
    for (edit, (start_line, end_line)) in &assessment.manual_edits {
        listed.push(ManualEdit {
            lines: LineRange { path: assessment.unit.code.path.clone(), start_line: *start_line, end_line: *end_line },
            symbol: edit.symbol.clone(),
            commit: full_id(edit.commit),
            fate: match edit.fate {
                Fate::Open => EditFate::Open,
                Fate::Recorded => EditFate::Recorded,
                _ => EditFate::Waived,
            },
        });
    }
    listed
}

fn preservation_note(assessment: &Assessment) -> Option<String> {
    let listed: Vec<_> = assessment.manual_edits.iter().map(|(edit, _)| edit.clone()).collect();
    let edits = if listed.is_empty() { &assessment.verdict.open_edits } else { &listed };
    let symbols = reasons::symbols(edits.iter());
    let place = if symbols.is_empty() { assessment.unit.code.path.clone() } else { some_of(&symbols) };
    (!edits.is_empty()).then(|| format!("keep {} to {place}", count(edits.len(), "hand edit")))
}

fn open_edits(assessment: &Assessment) -> Vec<OpenEdit> {
    let requests = assessment.facts.head.ledger.requests.iter().map(|request| request.commit).collect();
    let edits = assessment.verdict.open_edits.iter().map(|edit| edit.commit).collect();
    let mut listed = Vec::new();
    for (file, mut commits) in [(Part::Prompt, requests), (Part::Code, edits)] as [(Part, Vec<Id>); 2] {
        commits.dedup();
        let newest = &commits[commits.len().saturating_sub(OPEN_EDITS_LISTED)..];
        listed.extend(newest.iter().map(|commit| OpenEdit { file, commit: assessment.commits.get(commit).cloned() }));
    }
    listed
}

fn lost_edits(assessment: &Assessment) -> Vec<EditLines> {
    let mut listed = Vec::new();
    for (edit, lines) in assessment.verdict.lost_edits.iter().zip(&assessment.lost_lines) {
        let commit = assessment.commits.get(&edit.commit).cloned();
        listed.push(EditLines {
            commit,
            symbol: edit.symbol.clone(),
            lines: lines.clone(),
            was_removal: edit.is_removal(),
        });
    }
    listed
}

fn location(assessment: &Assessment) -> LineRange {
    if let Some(fault) = assessment.verdict.faults.first() {
        let line = fault.line.unwrap_or(1);
        return LineRange { path: fault.path.clone(), start_line: line, end_line: line };
    }
    let (unit, (part, (start_line, end_line))) = (&assessment.unit, assessment.location);
    LineRange { path: if part == Part::Code { &unit.code.path } else { &unit.prompt }.clone(), start_line, end_line }
}

fn model_note(assessment: &Assessment) -> Option<String> {
    Some(match assessment.facts.opinion.as_ref()? {
        Err(cause) => format!("not used, so this is the offline verdict: {cause}"),
        Ok(opinion) if opinion.next_operation == Operation::Verify => {
            let hint = if assessment.verdict.status == Status::Diverged {
                "; if so, `pdd-hook accept` clears this"
            } else {
                ""
            };
            format!("it thinks that the edits agree{hint}: {}", opinion.reason)
        }
        Ok(opinion) => opinion.reason.clone(),
    })
}
