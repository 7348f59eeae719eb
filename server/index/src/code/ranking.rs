//! Ranks chunks for a query: each by its own words and meaning, by its file's, and by the names that it defines.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use tacit_model::{Anchor, RelPath, Result};
use tacit_text::{is_identifier, key_words, words};

use super::{
    CodeFile, CodeSymbol, CodeVectors, FileId, Key, Role, Snapshot,
    snapshot::{StoredChunk, ends_with_parts},
    words::Field,
};
use crate::{
    rank::{self, Ranker, Signals},
    vectors,
};

/// A chunk is judged partly by its file: the right file is about the topic in many places.
const FILE_SHARE: f32 = 0.4;
/// A file means half what its outline means, and half what this many of its nearest chunks do.
const TELLING_CHUNKS: usize = 3;
/// More happens in a larger file. A score grows with this power of the file's chunks over `USUAL_CHUNKS`, up to
/// `MOST_CHUNKS`: by 10% for ten times the size.
const SIZE_POWER: f32 = 0.04;
const USUAL_CHUNKS: f32 = 10.0;
const MOST_CHUNKS: u32 = 200;
/// A word in a name that the chunk defines adds this much of its rarity, which repeated uses cannot match.
const NAME_WEIGHT: f32 = 0.5;
/// A word of the path adds this much of its rarity to the file, however long the file is.
const PATH_WEIGHT: f32 = 1.5;
/// Goes to the definitions of a name that a sentence mentions, shared among the files that define it.
const MENTION_BONUS: f32 = 0.08;
/// The same, for a name that the whole query spells out in words.
const SPELLED_OUT_BONUS: f32 = 0.25;
/// A field, a local function or a name in another letter case is less likely to be the one meant.
const WEAK_DEFINITION: f32 = 0.9;
/// Each further hit in one file keeps this much, so that other files get their turn.
const REPEAT_WEIGHT: f32 = 0.8;
const HITS_PER_FILE: usize = 3;
/// Below this cosine, and with no word in common, a chunk is about something else.
const UNRELATED_COSINE: f32 = 0.2;
/// The bar for a query none of whose words occurs anywhere. Some short file reaches the lower one for any topic.
const UNRELATED_COSINE_WITHOUT_WORDS: f32 = 0.3;
/// Chunks measured in full, for each of words and meaning.
const CANDIDATES: usize = 200;
/// Bounds the work that a pasted log can cause.
const MOST_WORDS: usize = 64;

/// How much of its score a chunk keeps. A test that is asked for is as good as source.
fn weight(role: Role, words: &[String]) -> f32 {
    let asks_for = |stems: &[&str]| words.iter().any(|word| stems.contains(&word.as_str()));
    match role {
        Role::Source => 1.0,
        Role::Test if asks_for(&["test", "spec", "fixtur", "mock"]) => 1.0,
        Role::Example if asks_for(&["exampl", "sampl", "demo"]) => 1.0,
        Role::Text => 0.9,
        Role::Example => 0.8,
        Role::Test => 0.75,
        Role::Generated => 0.6,
    }
}

#[derive(Clone, Copy)]
pub struct CodeQuery<'a> {
    pub text: &'a str,
    pub vector: Option<&'a [f32]>,
    /// Vectors that the index lacks, of the keys that `unembedded_leaders` named.
    pub fresh: &'a [(Key, Vec<f32>)],
    /// A file or a folder; empty for all.
    pub within: &'a RelPath,
    /// Which of the files there are wanted.
    pub only: fn(&RelPath) -> bool,
    /// Files that the user is working on.
    pub in_play: &'a [RelPath],
    pub limit: usize,
}

#[derive(Clone, Debug)]
pub struct CodeHit<'a> {
    pub file: &'a CodeFile,
    pub score: f32,
    /// The line that matches best, and the symbol that it lies in.
    pub line: u32,
    pub symbol: Option<CodeSymbol>,
    /// The whole chunk, and its first line.
    pub text: String,
    pub text_line: u32,
    /// The share of the query's words, by rarity, that the chunk or its path has.
    pub coverage: f32,
    pub cosine: Option<f32>,
}

/// BM25 of each chunk that has a word of the query, and of each file under its key 0.
#[derive(Default)]
struct WordScores {
    scores: HashMap<Key, f32>,
    /// Ordered, because a sum of floats depends on its order, and a score must not differ between two runs.
    rarity: BTreeMap<String, f32>,
}

/// A chunk that defines a name from the query.
struct Named {
    /// Whether the name is the whole query.
    exact: bool,
    weight: f32,
    bonus: f32,
    line: u32,
}

/// Every candidate with its score, and what that came from.
struct Ranked<'a> {
    scored: Vec<Scored<'a>>,
    named: HashMap<Key, Named>,
    cosines: HashMap<Key, f32>,
    rarity: BTreeMap<String, f32>,
}

impl Snapshot {
    /// Best first.
    pub fn search(&self, query: CodeQuery<'_>, vectors: Option<&mut CodeVectors>) -> Result<Vec<CodeHit<'_>>> {
        let Ranked { scored, named, cosines, rarity } = self.rank(query, vectors)?;
        let hit = |(score, file, key, chunk)| {
            let line = named.get(&key).map(|named| named.line);
            Ok(CodeHit { score, cosine: cosines.get(&key).copied(), ..self.hit(file, chunk, line, &rarity)? })
        };
        varied(scored, query.limit).into_iter().map(hit).collect()
    }

    /// Which of the first `query.limit` hits, and of their files, have no vector yet. Best first.
    pub fn unembedded_leaders(&self, query: CodeQuery<'_>, vectors: &mut CodeVectors) -> Result<Vec<Key>> {
        let Ranked { scored, cosines, .. } = self.rank(query, Some(vectors))?;
        let leaders = varied(scored, query.limit).into_iter().flat_map(|(_, file, key, _)| [file.id.key(0), key]);
        let mut seen: HashSet<Key> = cosines.into_keys().collect();
        Ok(leaders.filter(|key| seen.insert(*key)).collect())
    }

    fn rank(&self, query: CodeQuery<'_>, vectors: Option<&mut CodeVectors>) -> Result<Ranked<'_>> {
        let mut asked =
            Some(key_words(query.text)).filter(|asked| !asked.is_empty()).unwrap_or_else(|| words(query.text));
        asked.truncate(MOST_WORDS);
        let files: Vec<_> =
            self.files().filter(|file| file.path.is_within(query.within) && (query.only)(&file.path)).collect();
        let wanted: HashSet<FileId> = files.iter().map(|file| file.id).collect();
        let (mut by_words, mut named) = (self.word_scores(&asked)?, self.named(query.text)?);
        by_words.scores.retain(|key, _| wanted.contains(&key.file()));
        named.retain(|key, _| wanted.contains(&key.file()));

        let count = CANDIDATES.max(query.limit.saturating_mul(2));
        let mut keys = best(&by_words.scores, count);
        keys.extend(named.keys());
        let mut cosines = HashMap::new();
        if let Some((asked, stored)) = query.vector.zip(vectors) {
            cosines = stored.cosines(self, &files, asked, &keys)?;
            cosines
                .extend(query.fresh.iter().map(|(key, own)| (*key, vectors::cosine(asked, &vectors::to_bytes(own)))));
        }
        let least = if by_words.scores.is_empty() { UNRELATED_COSINE_WITHOUT_WORDS } else { UNRELATED_COSINE };
        keys.extend(best(&cosines, count).into_iter().filter(|key| cosines[key] >= least));
        // A file that is found as a whole, as by its path, is shown by its first chunk.
        let mut keys: Vec<Key> = keys.into_iter().map(|key| key.file().key(key.ordinal().max(1))).collect();
        keys.sort_unstable();
        keys.dedup();

        let cosines = with_files_rounded_out(self, cosines);
        let ranker = |whole: bool| {
            let scores = by_words.scores.iter().filter(|(key, _)| (key.ordinal() == 0) == whole);
            Ranker::new(query.text, query.vector.is_some(), scores.map(|(_, score)| *score).fold(0.0, f32::max))
        };
        let (chunk_ranker, file_ranker) = (ranker(false), ranker(true));
        let mut scored = Vec::new();
        for (key, chunk) in self.chunks(&keys)? {
            let Some(file) = self.by_id(key.file()) else { continue };
            let named = named.get(&key);
            let signals = |key: Key| Signals {
                cosine: cosines.get(&key).copied(),
                bm25: by_words.scores.get(&key).copied().unwrap_or(0.0),
                exact_symbol: named.is_some_and(|named| named.exact),
            };
            let (own, whole) = (signals(key), signals(file.id.key(0)));
            // Files get their vectors long before their chunks, which meanwhile go half by the file's and half by words.
            let by_file = Signals { cosine: own.cosine.or(whole.cosine), ..own };
            let blend = (1.0 - FILE_SHARE) * chunk_ranker.score(own).midpoint(chunk_ranker.score(by_file))
                + FILE_SHARE * file_ranker.score(whole);
            let blend = named.map_or(blend, |named| blend * named.weight + named.bonus);
            let role = file.role().of_symbol(chunk.symbol.as_deref().unwrap_or(""));
            let in_play = if query.in_play.contains(&file.path) { rank::FILE_IN_PLAY_BOOST } else { 1.0 };
            let size = (file.chunks.min(MOST_CHUNKS) as f32 / USUAL_CHUNKS).powf(SIZE_POWER);
            scored.push((blend * weight(role, &asked) * size * in_play, file, key, chunk));
        }
        Ok(Ranked { scored, named, cosines, rarity: by_words.rarity })
    }

    /// Counts come from living documents only, so that an index with a history ranks as a fresh one does.
    fn word_scores(&self, asked: &[String]) -> Result<WordScores> {
        let total = |count: fn(&CodeFile) -> u32| self.files().map(|file| u64::from(count(file))).sum::<u64>().max(1);
        let (files, chunks, all_words) = (total(|_| 1), total(|file| file.chunks), total(|file| file.words) as f32);
        let mut found = WordScores::default();
        for word in asked {
            let postings = |field| self.segments.postings(field, word);
            let (in_text, in_names, in_path) =
                (postings(Field::Text)?, postings(Field::Names)?, postings(Field::Path)?);
            let rarity = rank::idf(in_text.len() as u64, chunks);
            let mut uses: HashMap<FileId, u32> = HashMap::new();
            for posting in &in_text {
                let length = posting.length as f32 * chunks as f32 / all_words;
                *found.scores.entry(posting.key).or_default() += rank::bm25(rarity, posting.count, length);
                *uses.entry(posting.key.file()).or_default() += posting.count;
            }
            for posting in &in_names {
                *found.scores.entry(posting.key).or_default() += NAME_WEIGHT * rarity;
            }
            let definers: HashSet<FileId> = in_names.iter().map(|posting| posting.key.file()).collect();
            let file_rarity = rank::idf(uses.len() as u64, files);
            for (file, count) in uses.iter().filter_map(|(id, count)| Some((self.by_id(*id)?, *count))) {
                let length = file.words as f32 * files as f32 / all_words;
                let defined = if definers.contains(&file.id) { NAME_WEIGHT * file_rarity } else { 0.0 };
                *found.scores.entry(file.id.key(0)).or_default() += rank::bm25(file_rarity, count, length) + defined;
            }
            for posting in &in_path {
                *found.scores.entry(posting.key).or_default() += PATH_WEIGHT * rank::idf(in_path.len() as u64, files);
            }
            found.rarity.insert(word.clone(), rarity);
        }
        Ok(found)
    }

    fn named(&self, query: &str) -> Result<HashMap<Key, Named>> {
        let tokens: Vec<&str> =
            query.split(|c: char| !c.is_alphanumeric() && !"_$.:`".contains(c)).filter(|it| !it.is_empty()).collect();
        let exact = tokens.len() == 1;
        let mut named = HashMap::new();
        for (place, token) in tokens.iter().enumerate().take(MOST_WORDS) {
            let is_marked = token.starts_with('`') || place > 0 && token.starts_with(char::is_uppercase);
            let name = Anchor::dotted(token.trim_matches(['`', '.', ':']));
            if name.is_empty() || !(exact || is_marked || is_identifier(&name)) {
                continue;
            }
            let mut definitions = self.symbols_in_any_case(&name)?;
            // `shop.billing.total` names a module, which is no part of a symbol's name.
            if let Some((_, short)) = name.rsplit_once('.').filter(|_| definitions.is_empty()) {
                definitions = self.symbols_named(short)?;
                definitions
                    .retain(|it| name.split('.').any(|part| it.file.path.parts().any(|own| own.starts_with(part))));
            }
            let is_spelled = |own: &str| ends_with_parts(own, &name) || ends_with_parts(&name, own);
            definitions.retain(|it| exact || is_spelled(&it.symbol.name));
            let files = definitions.chunk_by(|a, b| a.file.id == b.file.id).count();
            for it in definitions {
                let is_weak = exact && (it.symbol.local || it.symbol.data || !is_spelled(&it.symbol.name));
                let weight = if is_weak { WEAK_DEFINITION } else { 1.0 };
                let bonus = if exact { 0.0 } else { MENTION_BONUS / files as f32 };
                let new = Named { exact, weight, bonus, line: it.symbol.line };
                if named.get(&it.chunk).is_none_or(|old: &Named| (old.weight, old.bonus) < (weight, bonus)) {
                    named.insert(it.chunk, new);
                }
            }
        }
        // "refresh access token" spells `refreshAccessToken` and `refresh_access_token`.
        for joint in ["", "_"].into_iter().filter(|_| !exact) {
            let definitions = self.symbols_in_any_case(&tokens.join(joint))?;
            let bonus = SPELLED_OUT_BONUS / definitions.chunk_by(|a, b| a.file.id == b.file.id).count().max(1) as f32;
            named.extend(
                definitions.iter().map(|it| (it.chunk, Named { exact, weight: 1.0, bonus, line: it.symbol.line })),
            );
        }
        Ok(named)
    }

    fn hit<'a>(
        &self,
        file: &'a CodeFile,
        chunk: StoredChunk,
        line: Option<u32>,
        rarity: &BTreeMap<String, f32>,
    ) -> Result<CodeHit<'a>> {
        let worth = |text: &str| {
            let held: BTreeSet<String> = words(text).into_iter().collect();
            held.iter().filter_map(|word| rarity.get(word)).sum::<f32>()
        };
        let best_line = || {
            let lines = chunk.text.lines().map(worth).zip(chunk.line..).filter(|(worth, _)| *worth > 0.0);
            lines.max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1))).map(|(_, line)| line)
        };
        let symbols = self.symbols(file)?;
        let text_lines = chunk.line..chunk.line + chunk.text.lines().count() as u32;
        let own = symbols.iter().rfind(|it| Some(&it.name) == chunk.symbol.as_ref() && it.lines.first < text_lines.end);
        let line = line
            .or_else(best_line)
            .or(own.map(|own| own.line).filter(|line| text_lines.contains(line)))
            .unwrap_or(chunk.line);
        // A comment above a definition lies outside it, and is about it.
        let is_comment = |text: &str| text.trim_start().starts_with(['/', '#', '*', '@']);
        let comments = chunk
            .text
            .lines()
            .skip(line.saturating_sub(chunk.line) as usize)
            .take_while(|text| is_comment(text))
            .count();
        let on = |line: u32| {
            symbols.iter().find(|it| it.line == line).or_else(|| symbols.iter().rfind(|it| it.lines.contains(line)))
        };
        let symbol = on(line + comments as u32).or_else(|| on(line)).cloned();
        let coverage = worth(&format!("{} {}", file.path, chunk.text)) / rarity.values().sum::<f32>().max(f32::EPSILON);
        Ok(CodeHit { file, score: 0.0, line, symbol, text: chunk.text, text_line: chunk.line, coverage, cosine: None })
    }
}

/// Blends each file's cosine with those of its nearest chunks. One that was not measured counts as the file's own.
fn with_files_rounded_out(snapshot: &Snapshot, mut cosines: HashMap<Key, f32>) -> HashMap<Key, f32> {
    let mut by_file: HashMap<FileId, Vec<f32>> = HashMap::new();
    for (key, cosine) in cosines.iter().filter(|(key, _)| key.ordinal() > 0) {
        by_file.entry(key.file()).or_default().push(*cosine);
    }
    for (id, mut nearest) in by_file {
        if let Some((file, own)) = snapshot.by_id(id).zip(cosines.get_mut(&id.key(0))) {
            nearest.sort_by(|a, b| b.total_cmp(a));
            nearest.resize(TELLING_CHUNKS.min(file.chunks as usize), *own);
            *own = (*own + nearest.iter().sum::<f32>() / nearest.len() as f32) / 2.0;
        }
    }
    cosines
}

/// The `count` highest, and any that tie with the last, so that the order of indexing decides nothing.
fn best(scores: &HashMap<Key, f32>, count: usize) -> Vec<Key> {
    let mut keys = Vec::new();
    for whole in [false, true] {
        let of_kind = || scores.iter().filter(move |(key, _)| (key.ordinal() == 0) == whole);
        let mut values: Vec<f32> = of_kind().map(|(_, score)| *score).collect();
        let bar = if values.len() > count {
            *values.select_nth_unstable_by(count, |a, b| b.total_cmp(a)).1
        } else {
            f32::MIN
        };
        keys.extend(of_kind().filter(|(_, score)| **score >= bar).map(|(key, _)| *key));
    }
    keys
}

type Scored<'a> = (f32, &'a CodeFile, Key, StoredChunk);

/// Best first, with one hit for a symbol, few for a file, and each of those worth less than the one before.
fn varied(mut scored: Vec<Scored<'_>>, limit: usize) -> Vec<Scored<'_>> {
    let order =
        |a: &Scored<'_>, b: &Scored<'_>| b.0.total_cmp(&a.0).then_with(|| (&a.1.path, a.2).cmp(&(&b.1.path, b.2)));
    scored.sort_by(order);
    let mut shown: HashMap<FileId, Vec<Option<String>>> = HashMap::new();
    scored.retain_mut(|(score, file, _, chunk)| {
        let symbols = shown.entry(file.id).or_default();
        let is_new = symbols.len() < HITS_PER_FILE && (chunk.symbol.is_none() || !symbols.contains(&chunk.symbol));
        if is_new {
            *score *= REPEAT_WEIGHT.powi(symbols.len() as i32);
            symbols.push(chunk.symbol.clone());
        }
        is_new
    });
    scored.sort_by(order);
    scored.truncate(limit);
    scored
}
