//! Every secret here is made up while the test runs, so that no scanner takes this file for a leak.

use super::*;

const RANDOM: &str = "q7Zt2LmX9cVb4NwK8sRd1HfJ6yPg3TaE5uBo";

#[test]
fn names_the_kind_and_the_place() {
    for (text, kind) in [
        (format!("ghp_{RANDOM}"), "GitHub token"),
        (format!("sk-ant-api03-{RANDOM}"), "API key"),
        (format!("AKIA{}", RANDOM[..16].to_uppercase()), "AWS access key"),
        (format!("postgres://app:{}@db/shop", &RANDOM[..8]), "connection string"),
        ("Server=db;User Id=sa;Password=tiger;".to_owned(), "connection string"),
        ("The password for staging is hunter2!".to_owned(), "password"),
        ("pwd=none;PASSWD=\"s3cr3tpw\"".to_owned(), "password"),
        ("DB_PASSWORD=\"s3cr3tpw\"".to_owned(), "password"),
        (format!("api_key: {RANDOM}"), "key"),
        (format!("ANTHROPIC_KEY={RANDOM}"), "key"),
        (format!("SECRET_KEY_BASE={RANDOM}"), "key"),
        (format!("The API key for the mailer is {RANDOM}"), "key"),
        (format!("The deploy token for staging is {RANDOM}"), "token"),
        (format!("https://files.example.com/a?sp=r&sig={RANDOM}"), "token"),
        (format!("Authorization: Token {RANDOM}"), "authorization header"),
        ("postgres://app:Xk29/fjq7@db/shop".to_owned(), "connection string"),
        ("DB_PASSWORD=correcthorsebattery".to_owned(), "password"),
        ("password: \"TrOubAdorHorse\"".to_owned(), "password"),
        ("SECRET_KEY='x7(k2!m9#q@w4e'".to_owned(), "key"),
        ("'password' => 'Xk29fjq7Lm'".to_owned(), "password"),
        ("<password>Xk29fjq7Lm</password>".to_owned(), "password"),
        ("Log in as admin / password Xk29!fjq7".to_owned(), "password"),
        (format!("Authorization: Bearer {RANDOM}"), "authorization header"),
        (format!("-----BEGIN RSA PRIVATE KEY-----\n{RANDOM}{RANDOM}\n"), "private key"),
        (format!("-----BEGIN PRIVATE KEY-----\r\n{RANDOM}{RANDOM}\r\n"), "private key"),
    ] {
        let found = find(&format!("Note\né {text}"));
        assert_eq!(found.iter().map(|secret| (secret.kind, secret.line)).collect::<Vec<_>>(), [(kind, 2)], "{text}");
    }
    assert_eq!(find(&format!("é ghp_{RANDOM}"))[0].column, 3);
}

#[test]
fn talk_about_secrets_is_no_secret() {
    for text in [
        "The token is read from Vault at secret/shop/api; see commit 4f2a9c1e7b3d5a6f8c0e1d2b3a4f5e6d7c8b9a01.",
        "The password is hashed with argon2, and the password is base64-encoded in transit.",
        "password = os.environ[\"DB_PASSWORD\"], or password: ${DB_PASSWORD}",
        "Use postgres://user:password@localhost/db or redis://:$REDIS_PASSWORD@cache, or http://localhost:8080/a@b",
        "The password is argon2id hashed. password: \"Passwort\", 'password' => 'newUserPasswordFieldName'",
        "SIGNING_PUBLIC_KEY=q7Zt2LmX9cVb4NwK8sRd1HfJ6yPg3TaE5uBo, https://registry.example.com:4873/@shop/a@2",
        "Tokens look like ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx; token = refreshAccessTokenForUser",
        "The secret is projects/shop-prod/secrets/stripe-key, and sk-learn-compatible-estimators-v2 is a package.",
    ] {
        assert_eq!(find(text), [], "{text}");
    }
}

#[test]
fn redaction_leaves_the_rest() {
    assert_eq!(redact(&format!("token is ghp_{RANDOM} now")), "token is [redacted GitHub token] now");
}

#[test]
fn a_mark_labels_nothing() {
    assert_eq!(find(&format!("[redacted GitHub token]:{}", &RANDOM[..12])), []);
    assert_eq!(find(&format!("[redacted by me, token: {RANDOM}]")).len(), 1);
}

#[test]
fn every_shape_compiles() {
    (0..shapes::COUNT).for_each(|shape| shapes::find(shape, "", &mut Vec::new()));
}

/// `§` and a code stand for the secret: `p` a generated password, `c` a chosen one, `w` plain words, `u` a UUID, and
/// `a`, `h` or `C` with a length for letters and digits, hexadecimal or capitals.
const ORDINARY: &str = r#"**Password:** §p ¦ **Password**: `§c` ¦ - *Passwort:* §c ¦ Password (staging): §c
Password:\n```\n§p\n``` ¦ <b>Password:</b> §c ¦ password: **§c** ¦ The staging password is §c.
CREATE USER app WITH PASSWORD '§w'; ¦ CREATE USER app IDENTIFIED BY '§p'; ¦ alter role app password '§c';
CREATE LOGIN app WITH PASSWORD = N'§c'; ¦ ALTER USER a IDENTIFIED WITH caching_sha2_password BY '§w';
machine api.example.com login ana password §w ¦ machine a.example.com\n  login ana\n  password §c
app:§p@tcp(db:3306)/app ¦ jdbc:oracle:thin:app/§c@db:1521/x ¦ db:5432:shop:app:§w ¦ redis://:§p@cache
jdbc:postgresql://db/shop?user=a&password=§c&ssl=true ¦ smtp://ana@example.com:§p@mail.example.com
https://§h40@github.com/a/b.git ¦ https://example.com/a?access_token=§a32&b=1 ¦ https://example.com/?key=§a32
https://b.example.com/a?X-Amz-Signature=§h64 ¦ https://discord.com/api/webhooks/123456789012345678/§a68
https://api.telegram.org/bot1234567890:AA§a33/getMe ¦ https://§h32@o1.ingest.example.com/7
deploy --token §a32 ¦ deploy --api-key §h32 ¦ deploy --client-secret=§a32 ¦ psql --db-password '§c'
java -Ddb.password=§c ¦ az login -u ana -p §c ¦ mongosh -u app -p §p ¦ sqlcmd -U sa -P '§c' ¦ sshpass -p §w ssh a
keytool -storepass §c ¦ openssl rsa -passin pass:§w ¦ requirepass §p ¦ ldapsearch -D cn=a -w §c ¦ unzip -P §c a.zip
X-Api-Key: §h32 ¦ PRIVATE-TOKEN: §a20 ¦ "Authorization": "Basic §a28" ¦ Authorization: §a40 ¦ X-Auth-Token: §u
Cookie: theme=dark; shop=§a32 ¦ Set-Cookie: id=§h32; HttpOnly ¦ curl -b 'JSESSIONID=§h32' ¦ _authToken=§u
POSTGRES_PASSWORD: §w ¦ password: §w ¦ DB_PASS=§w ./run ¦ ENV DB_PASSWORD §c ¦ DB_PASSWORD_PROD=§p ¦ pw: §p
- name: DB_PASSWORD\n  value: §c ¦ <add key="Password" value="§c"/> ¦ {\"password\":\"§c\"} ¦ password = "§w"
config["password"] = "§c" ¦ setPassword("§c") ¦ put("password", "§p") ¦ password: str = "§c" ¦ "auth": "§a40"
aws_secret_access_key = §a40 ¦ clientSecret: '§a24' ¦ Das Passwort für die Datenbank lautet §c. ¦ Hasło: §c
Mot de passe : §c ¦ La contraseña de producción es §c ¦ Senha: §c ¦ Пароль от базы: §c ¦ ПАРОЛЬ=§c ¦ Şifre: §c
数据库密码是§c。 ¦ 密码：§c ¦ 密码§p ¦ パスワードは§cです ¦ 비밀번호: §c ¦ كلمة المرور: §c ¦ पासवर्ड §p है ¦ Токен: §h32 ¦ 密钥：§a32
service,user,password\ndb,app,§c ¦ Dienst;Kennwort;Ort\r\n"a;b";"§c";c ¦ user\tpassword\nana\t§w ¦ password,user\n§c,a
| Host | Password |\n|---|---|\n| a | - |\n| b | `§w` | ¦ | User | ana |\n| **Password** | §c | ¦ | 用户 | 密码 |\n| a | §c |
| Service | API key (live) |\n| --- | --- |\n| mail | §h32 | ¦ hvs.§a90 ¦ ATATT3xFfGF0§a170 ¦ GOCSPX-§a28 ¦ dop_v1_§h64
shpat_§h32 ¦ glrt-§a20 ¦ dckr_pat_§a27 ¦ lin_api_§a40 ¦ gsk_§a52 ¦ dapi§h32 ¦ ASIA§C16 ¦ ya29.§a80 ¦ sk-proj-§a48
smbclient //srv/a -U ana%§c ¦ lftp -u ana,§c a.example.com ¦ http -a ana:§c a.example.com ¦ snmpwalk -v3 -u ana -A §c a
net use Z: /user:ana §c ¦ rabbitmqctl add_user app §c ¦ ConvertTo-SecureString "§c" -AsPlainText ¦ db:6432:shop:app:§w
echo 'ana:§c' | sudo chpasswd ¦ echo §p | docker login -u ana --password-stdin ¦ get(url, auth=("ana", "§c"))
getConnection(url, "app", "§c") ¦ Zugangsdaten: admin / §c ¦ **Login:** `admin` / `§p` ¦ The credentials are ana:§c.
INSERT INTO users (name, password) VALUES ('ana', '§c');
abc8Q~§a34 ¦ "a\\nAIza§a35" ¦ tskey-auth-§a30 ¦ SG.§a22.§a43 ¦ xoxb-1234567890-§a24"#;

/// A shape filled in, and its last secret.
fn filled(shape: &str, seed: &mut u64) -> (String, String) {
    let mut drawn = |alphabet: &str, length: usize| -> String {
        let mut next = || {
            *seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            char::from(alphabet.as_bytes()[(*seed >> 33) as usize % alphabet.len()])
        };
        (0..length).map(|_| next()).collect()
    };
    let (small, hex) = ("abcdefghijklmnopqrstuvwxyz", "0123456789abcdef");
    let capitals = small.to_uppercase() + "0123456789";
    let shape = shape.replace("\\\\n", "\0").replace("\\n", "\n").replace("\\r", "\r").replace("\\t", "\t");
    let shape = shape.replace('\0', "\\n");
    let mut parts = shape.split('§');
    let (mut text, mut secret) = (parts.next().unwrap().to_owned(), String::new());
    for part in parts {
        let rest = part[1..].trim_start_matches(|c: char| c.is_ascii_digit());
        let length = part[1..part.len() - rest.len()].parse().unwrap_or(0);
        secret = match &part[..1] {
            "p" => (0..3).map(|_| drawn(&capitals[..26], 1) + &drawn(small, 2) + &drawn(&hex[..10], 1)).collect(),
            "c" => format!("Otter{}", drawn(&hex[..10], 4)),
            "w" => ["swordfish", "trombone"].concat(),
            "u" => [8, 4, 4, 4, 12].map(|length| drawn(hex, length)).join("-"),
            "a" => drawn(&(capitals.clone() + small), length),
            "h" => drawn(hex, length),
            _ => drawn(&capitals, length),
        };
        text.extend([&secret, rest]);
    }
    (text, secret)
}

#[test]
fn ordinary_shapes_are_redacted() {
    let shapes: Vec<_> = ORDINARY.lines().flat_map(|line| line.split(" ¦ ")).collect();
    assert!(shapes.len() > 100, "{}", shapes.len());
    let (mut seed, mut missed) = (1, Vec::new());
    for shape in shapes.iter().flat_map(|shape| [shape; 20]) {
        let (text, secret) = filled(shape, &mut seed);
        let text = format!("Note\n{text}\nThe end");
        let redacted = redact(&text);
        let is_gone = !redacted.contains(&secret[..8]) && !redacted.contains(&secret[secret.len() - 8..]);
        if !(is_gone && redacted.ends_with("The end") && redactions(&redacted) > 0 && find(&redacted).is_empty()) {
            missed.push(redacted.into_owned());
        }
    }
    missed.dedup();
    assert!(missed.is_empty(), "{missed:#?}");
}

#[test]
fn code_tables_and_other_languages_raise_no_false_alarm() {
    for text in [
        "password = form.password1; self.password = password\npassword: Option<String>,\npassword?: string",
        "connect(user, password, host)\nconnect(user2, second2, host2)",
        "PASSWORD_FILE=/run/secrets/db1 PWD=/home/ana2 secret_name: \"tls-cert-v2\" --password-stdin registry1",
        "| Field | Password |\n|---|---|\n| a | required |\n| b | yes |\n| c | in Vault |",
        "| Model | Tokens | Pass |\n|---|---|---|\n| a | 128000 | 97.51% |",
        "The token fix is in 4f2a9c1e7b3d5a6f8c0e1d2b3a4f5e6d7c8b9a01. First pass: 2024-01-05. bypass=level2x",
        "Das Passwort ist mindestens 12 Zeichen lang. Пароль хранится в Vault. 密码是用argon2加密的。",
        "CREATE USER app WITH PASSWORD '<password>'; machine a login me password $TOKEN; Cookie: theme=dark",
        "echo $TOKEN | docker login --password-stdin; get(auth=(\"user\", \"pass\")); Login: email / OAuth2Client",
        "INSERT INTO users (name, password) VALUES ('ana', ?); http -a user:password a; credentials: aws / profile",
        "deploy --token $DEPLOY_TOKEN --api-key YOUR_API_KEY; git clone ssh://continuous-integration@host/a",
    ] {
        assert_eq!(find(text), [], "{text}");
    }
}

#[test]
fn code_keeps_its_line_numbers() {
    let key = ["-----BEGIN ", "PRIVATE KEY-----\n", RANDOM, RANDOM, "\n-----END PRIVATE KEY-----"].concat();
    assert_eq!(redact_keeping_lines(&format!("a\n{key}\nb")), "a\n[redacted private key]\n\n\nb");
}
