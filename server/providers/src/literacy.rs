//! Finds out whether a model can read a kind of writing. One that cannot gives all such text much the same vector.

use tacit_model::Result;
use tacit_text::Writing;

use crate::Embedder;

/// Unrelated texts must stay below recall's lowest bar.
const MOST_UNRELATED: f32 = 0.3;
/// The same thought in other words must be this much closer than any unrelated pair.
const LEAST_LEAD: f32 = 0.25;

/// "The doctor cured the sick child", "A physician healed the ill kid", and three sentences about other things.
fn samples(writing: Writing) -> Option<&'static str> {
    Some(match writing {
        Writing::OtherLatin => {
            "Der Arzt hat das kranke Kind geheilt.|Ein Mediziner machte den Jungen wieder gesund.|\
            Der Zug fährt am Morgen vom Bahnhof ab.|Die Suppe braucht noch etwas Salz.|Das Gericht hat die Klage abgewiesen."
        }
        Writing::Cyrillic => {
            "Врач вылечил больного ребёнка.|Доктор помог малышу выздороветь.|\
            Поезд отправляется с вокзала утром.|В суп нужно добавить соли.|Суд отклонил иск компании."
        }
        Writing::Greek => {
            "Ο γιατρός θεράπευσε το άρρωστο παιδί.|Ο παιδίατρος έκανε καλά τον μικρό ασθενή.|\
            Το τρένο φεύγει από τον σταθμό το πρωί.|Η σούπα θέλει λίγο αλάτι.|Το δικαστήριο απέρριψε την αγωγή."
        }
        Writing::Arabic => {
            "عالج الطبيب الطفل المريض.|ساعد الدكتور الصغير على الشفاء.|\
            يغادر القطار المحطة صباحا.|يحتاج الحساء إلى بعض الملح.|رفضت المحكمة الدعوى."
        }
        Writing::Hebrew => {
            "הרופא ריפא את הילד החולה.|הדוקטור עזר לפעוט להחלים.|\
            הרכבת יוצאת מהתחנה בבוקר.|המרק צריך עוד מלח.|בית המשפט דחה את התביעה."
        }
        Writing::Devanagari => {
            "डॉक्टर ने बीमार बच्चे का इलाज किया।|चिकित्सक ने रोगी बालक को ठीक कर दिया।|\
            ट्रेन सुबह स्टेशन से निकलती है।|सूप में थोड़ा नमक चाहिए।|अदालत ने मुकदमा खारिज कर दिया।"
        }
        Writing::Thai => "หมอรักษาเด็กที่ป่วย|แพทย์ช่วยให้ผู้ป่วยตัวน้อยหายดี|รถไฟออกจากสถานีตอนเช้า|ซุปต้องใส่เกลือเพิ่ม|ศาลยกฟ้องคดีนี้",
        Writing::Han => {
            "医生治好了生病的孩子。|大夫让患儿恢复健康。|火车早上从车站出发。|汤里还要加点盐。|法院驳回了诉讼。"
        }
        Writing::Kana => {
            "医者が病気の子どもを治した。|ドクターのおかげで幼い患者は元気になった。|\
            電車は朝に駅を出発する。|スープにもう少し塩が必要だ。|裁判所は訴えを退けた。"
        }
        Writing::Hangul => {
            "의사가 아픈 아이를 치료했다.|병원 선생님 덕분에 어린 환자가 나았다.|\
            기차는 아침에 역을 떠난다.|국에 소금이 더 필요하다.|법원은 소송을 기각했다."
        }
        Writing::English | Writing::Other => return None,
    })
}

/// Takes five runs, so keep the answer. A script without samples counts as unread.
pub fn can_read(embedder: &dyn Embedder, writing: Writing) -> Result<bool> {
    let Some(samples) = samples(writing) else { return Ok(writing == Writing::English) };
    let vectors = samples.split('|').map(|text| embedder.embed(text)).collect::<Result<Vec<_>>>()?;
    let cosine = |a: usize, b: usize| vectors[a].iter().zip(&vectors[b]).map(|(a, b)| a * b).sum::<f32>();
    let pairs = (2..vectors.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
    let unrelated = pairs.map(|(a, b)| cosine(a, b)).fold(f32::MIN, f32::max);
    Ok(unrelated <= MOST_UNRELATED && cosine(0, 1) >= unrelated + LEAST_LEAD)
}
