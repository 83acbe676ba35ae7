//! Where a term or a phrase occurs in a segment, a block of documents at a time.

use tantivy::query::{EnableScoring, PhraseQuery, Query as _};
use tantivy::schema::IndexRecordOption;
use tantivy::{DocId, DocSet, TERMINATED, Term};

use crate::Result;
use crate::index::{Segment, TEXT};
use crate::passage::Role;

impl Segment {
    /// Calls `visit` with each document that holds the terms in this order, with its role and how often it does.
    pub fn each_posting(
        &self,
        terms: &[String],
        slop: u32,
        mut visit: impl FnMut(DocId, Role, u32),
    ) -> Result<()> {
        let terms: Vec<_> = terms.iter().map(|term| Term::from_field_text(TEXT, term)).collect();
        if let [term] = &terms[..] {
            let postings = self
                .reader
                .inverted_index(TEXT)?
                .read_block_postings(term, IndexRecordOption::WithFreqs);
            let Some(mut block) = postings.map_err(tantivy::TantivyError::from)? else {
                return Ok(());
            };
            let mut roles = Vec::new();
            while !block.docs().is_empty() {
                roles.resize(block.docs().len(), None);
                self.roles.first_vals(block.docs(), &mut roles);
                for ((&doc, &role), &count) in block.docs().iter().zip(&roles).zip(block.freqs()) {
                    visit(doc, Role::stored_as(role), count);
                }
                block.advance();
            }
            return Ok(());
        }
        let mut phrase = PhraseQuery::new(terms);
        phrase.set_slop(slop);
        let weight = phrase.weight(EnableScoring::disabled_from_schema(self.reader.schema()))?;
        let mut docs = weight.scorer(&self.reader, 1.0)?;
        while docs.doc() != TERMINATED {
            visit(docs.doc(), self.role(docs.doc()), 1);
            docs.advance();
        }
        Ok(())
    }
}
