//! The words in which ADRs state their status, as patterns in lower case. A word that is missing here makes a status
//! unknown, never accepted.

use regex::Regex;

use crate::mentions::pattern;

pub(super) const LABELS: &str = concat!(
    "status|state|lifecycle|stage|zustand|estado|estatus|situação|estat|statut|[ée]tat|stato|stan|stav|stare|tila|durum",
    "|állapot|státusz|trạng thái|статус|состояние|стан|κατάσταση|状态|狀態|状態|ステータス|상태|الحالة|وضعیت|סטטוס|สถานะ|स्थिति",
);

pub(super) const ENDED: &str = concat!(
    "super[sc]ee?ded|replaced|deprecated|depreciated|rejected|declined|refused|denied|withdrawn|obsoleted?|abandoned",
    "|reverted|reversed|revoked|rescinded|retracted|retired|cancell?ed|outdated|archived|dropped|discarded|overturned",
    "|overruled|expired|inactive|invalid(?:ated)?|moot|void|rolled back|won['’]?t ?(?:do|fix)|decided against",
    "|not (?:accepted|approved|adopted)|no longer (?:valid|applies|applicable|relevant|in (?:use|force|effect))",
    "|abgelehnt|verworfen|ersetzt|abgelöst|veraltet|überholt|zurückgezogen",
    "|rechazad[ao]|reemplazad[ao]|sustituid[ao]|obsolet[ao]|rejeitad[ao]|substituíd[ao]|depreciad[ao]",
    "|(?:rejeté|refusé|remplacé|déprécié|abandonné)e?|obsolète|(?:rifiutat|sostituit|superat|deprecat)[ao]",
    "|afgewezen|vervangen|odrzucon[aeoy]|avvisad|avvist|afvist|reddedildi|(?:отклон[её]н|замен[её]н|отмен[её]н)[ао]?|устарел[ао]?",
    "|已?(?:拒绝|拒絕|废弃|廢棄|弃用|取代)|却下|廃止|非推奨|거부됨?|폐기됨?|대체됨?",
);

pub(super) const STANDS: &str = concat!(
    "ac+ep+t+ed|accpeted|accept|ap+roved?|implemented|adopted|decided|agreed|active|final(?:i[sz]ed)?|done|ratified|enacted",
    "|completed?|confirmed|current|valid|effective|in (?:effect|force|use|production)|shipped|released|deployed|live|stable",
    "|akzeptiert|angenommen|beschlossen|entschieden|genehmigt|umgesetzt|gültig",
    "|(?:aceptad|aprobad|aceit|aprovad|implementad|accettat|approvat)[ao]|vigente|(?:accepté|approuvé|adopté|validé)e?",
    "|geaccepteerd|goedgekeurd|aanvaard|(?:zaakceptowan|przyjęt)[aeoy]|accepterad|godkänd|godkjent|akseptert|godkendt|hyväksytty",
    "|kabul edildi|diterima|(?:принят|утвержд[её]н|одобрен|прийнят)[ао]?|已?(?:接受|采纳|採納|批准|通过|通過)",
    "|(?:承認|採用|採択|受理|決定)(?:済み?)?|(?:승인|채택|수락)됨?",
);

pub(super) const OPEN: &str = concat!(
    "proposed|proposal|draft(?:ing)?|pending|(?:in |under )?(?:review|discussion|consideration)|in progress|on hold",
    "|deferred|postponed|wip|rfc|tbd|open|undecided",
    "|vorgeschlagen|vorschlag|entwurf|offen|propuest[ao]|borrador|propost[ao]|rascunho|proposée?|brouillon|bozza|voorgesteld",
    "|предложен[ао]?|черновик|已?(?:提议|提議)|草案|草稿|提案中?|検討中|제안됨?|초안",
);

/// Labels that stand beside a status and are none.
pub(super) const OTHER_LABELS: &str =
    "date|created|updated|authors?|owners?|deciders?|reviewers?|version|tags|id|title|scope|ticket|issue";

/// As `pattern`, where `\pL` is a letter of most scripts. Unicode's own class takes a hook milliseconds to compile.
pub(super) fn lettered(source: &str) -> Regex {
    const LETTERS: &str = r"a-zA-Z\x{c0}-\x{1fff}\x{3040}-\x{d7ff}";
    pattern(&source.replace(r"\pL", &format!("[{LETTERS}]")).replace(r"\PL", &format!("[^{LETTERS}]")))
}
