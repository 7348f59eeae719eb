//! What does and does not change a fingerprint, language by language.

use super::*;

fn tokens(extension: &str, text: &str) -> (ParsedFile, Tokens) {
    let path = format!("a.{extension}").parse().unwrap();
    let file = ParsedFile::parse(&path, text);
    assert!(file.tree().is_none_or(|tree| !tree.root_node().has_error()), "{text} does not parse");
    let tokens = Tokens::of(&path, &file);
    (file, tokens)
}

/// Of the last symbol that is not local, or of a file that has none.
fn words(extension: &str, text: &str) -> Vec<String> {
    let (file, tokens) = tokens(extension, text);
    match file.symbols().iter().rfind(|symbol| !symbol.local) {
        Some(symbol) => tokens.words_of(symbol).into_iter().map(Into::into).collect(),
        None => vec![tokens.of_file().to_string()],
    }
}

#[test]
fn what_formatters_change_is_ignored() {
    for (extension, before, after) in [
        ("py", "def f(a,b): return a,b", "def f(\n  a,\n  b,\n):\n  '''Doc.'''\n  # Note.\n  return (a, b)"),
        ("py", "def f(): x = U'it\\'s' 'so'; y = 1. + \\\n 0XAB", "def f():\n x = \"it'sso\"\n y = (1.0 + 0xab)"),
        ("py", "def f():\n with a as b, c: g(F'{x+1}')", "def f():\n with (\n a as b,\n c,\n ):\n  g(f\"{x + 1}\")"),
        ("py", "def f():\n with a as b: pass", "def f():\n with (\n a as b,\n ):\n  pass"),
        (
            "py",
            "def f():\n from m import b, a\n for (i, j) in x: pass",
            "def f():\n from m import (a, b,)\n for i, j in x: pass",
        ),
        ("py", "class A(): pass", "class A:\n  pass"),
        ("rs", "fn f() { g(|x| x + 1); }", "/// Doc.\nfn f() { g(|x| { x + 1 },); }"),
        (
            "rs",
            "fn f() { match a { A => return 1, B => { g() } } }",
            "fn f() { match a { | A => { return 1; } B => g(), } }",
        ),
        ("rs", "fn f<T>() where T: A { m!(a, |x| x.y()) }", "fn f<T>() where T: A, { m!(a, |x| { x.y() },) }"),
        ("ts", "const f = x => ({'a': 'b', c: new C})", "const f = (x) => ({ a: \"b\", c: new C(), });"),
        ("ts", "type A = B | { a: 1, b: .50 }", "type A =\n | B\n | { a: 1; b: 0.5; };"),
        (
            "js",
            "function f() { if (a && (b && c)) g(`${x+1}`) }",
            "function f() { if (a && b && c) { g(`${x + 1}`); } }",
        ),
        (
            "tsx",
            "const F = () => <p a='b'>to be <b/></p>",
            "const F = () => (\n<p a=\"b\">\n to\n be{' '}\n<b />\n</p>\n);",
        ),
        ("js", "function f() { if (a) { ;[b].c() } }", "function f() { if (a) { [b].c(); } }"),
        ("go", "func f() { a(); b([]int{1}) }", "// F.\nfunc f() {\n a()\n b([]int{\n1,\n})\n}"),
        (
            "java",
            "class A { int f() { if (a) return (1); } }",
            "class A { /** F. */ int f() { if (a) { return 1; } } }",
        ),
        ("c", "int f() { while (a) g(\"ab\"); }", "int f()\n{ while (a) { g(\"a\"\n\"b\"); } }"),
        ("cpp", "int f(int *a) { return (*a); }", "int f(int* a) {\n return *a; // A.\n}"),
        (
            "cs",
            "class A { void F() { foreach (var a in b) G(); } }",
            "class A { void F() { foreach (var a in b) { G(); } } }",
        ),
        ("rb", "def f a\n  a.each { |x| puts 'x' }\nend", "def f(a)\n  a.each do |x|\n    puts(\"x\")\n  end\nend"),
        ("php", "<?php function f() { return ['a']; }", "<?php\nfunction f()\n{\n return [\"a\",];\n}"),
        ("rb", "def f\n  <<~S\n    a #{x+1}\n\n     b\n  S\nend", "def f\n\t<<~S\n\t\ta #{x + 1}\n\n\t\t b\nS\nend"),
        ("rb", "A = <<-S\n a\nS\n", "A = <<-S # Note.\n a\n  S\n"),
        ("rb", r"A = [x.go(), 1000, 'a\d\'', %q(b)]", r#"A = [x.go, 1_000, "a\\d'", 'b']"#),
        ("rb", "A = /\n  a\n/x", "A = /\n    a\n  /x"),
        ("rb", "class A\n  attr_reader :a\nend", "class A\n  attr_reader :b,\n    :a\nend"),
        ("php", r#"<?php f("{$a->f($x,1)} $b", NULL);"#, "<?php f(\"{$a->f(\n$x, 1\n) } {$b}\", null);"),
        ("php", r"<?php f('\d $x\n' . 'a', new A);", r#"<?php f("\d \$x\\na", new A());"#),
        ("php", "<?php f(<<<S\na $x\n b\nS);", "<?php f(<<<S\n  a $x\n   b\n  S);"),
        ("php", "<?php if ($a) b(); elseif ($c) d();", "<?php if ($a) { b(); } elseif ($c) { d(); }"),
        ("java", r#"class A { T a = "a b" + x + "c" + "d"; }"#, r#"class A { T a = "a" + " b" + x + "cd"; }"#),
        ("java", "class A { T a = f(0xff, 1l, (x) -> x); }", "class A { T a = f(0xFF, 1L, x -> x); }"),
        ("java", "class A { T a = \"\"\"\n a\n  b\n \"\"\"; }", "class A { T a = \"\"\"\n   a\n    b\n   \"\"\"; }"),
        ("cs", "class A { T a = $\"\"\"\n a {x}\n \"\"\"; }", "class A { T a = $\"\"\"\n   a {x}\n   \"\"\"; }"),
        ("cs", "class A { void F() { lock (a) G((x) => x); } }", "class A { void F() { lock (a) { G(x => x); } } }"),
        (
            "cs",
            "class A { void F() {\n#if X\n G();\n#else\n H(1,2);\n#endif\n} }",
            "class A { void F() {\n#if X\n\tG();\n#else\n\tH(1, 2); // Old.\n\n#endif\n} }",
        ),
        ("go", "func f() (error) { g(\"a\" + \"b\") }", "//go:generate x\nfunc f() error { g(\"ab\") }"),
        ("go", "const (\nA = 1\nB = 2\n)\n", "const (\nA = 1\nZ = 5\nB = 2\n)\n"),
        ("yml", "a:\n  b: 'c'\n", "# A.\na:\n    b: \"c\"\n"),
    ] {
        assert_eq!(words(extension, before), words(extension, after), "{before}");
    }
}

#[test]
fn a_real_edit_is_seen() {
    for (extension, before, after) in [
        ("py", "def f(): return (a + b) * 2", "def f(): return a + b * 2"),
        ("py", "def f():\n if a:\n  b()\n  c()\n d()", "def f():\n if a:\n  b()\n c()\n d()"),
        ("py", "def f(): return (a,)", "def f(): return (a)"),
        ("py", "def f(): g((a, b))", "def f(): g(a, b)"),
        ("py", "def f(): return b'a'", "def f(): return 'a'"),
        ("py", "def f(): return 'a b'", "def f(): return 'a  b'"),
        ("py", "def f(): return 1.0", "def f(): return 1"),
        ("py", "def close(s): s.file.close()", "def flush(s): s.file.flush()"),
        ("rs", "fn f() { (*a).b }", "fn f() { *a.b }"),
        ("rs", "fn f() { g('a') }", "fn f() { g(\"a\") }"),
        ("rs", "#[cfg(unix)]\nfn f() {}", "#[cfg(windows)]\nfn f() {}"),
        ("ts", "async function f() { (await a).b }", "async function f() { await a.b }"),
        ("ts", "type A = (B | C)[]", "type A = B | C[]"),
        ("js", "function f() { if (a) { b(); c() } }", "function f() { if (a) b(); c() }"),
        ("go", "func f() { return a - (b - c) }", "func f() { return a - b - c }"),
        ("java", "class A { int f() { return !(a && b); } }", "class A { int f() { return !a && b; } }"),
        ("c", "int f() { return (a + b) * 2; }", "int f() { return a + b * 2; }"),
        ("cs", "class A { int F() => (a + b) * 2; }", "class A { int F() => a + b * 2; }"),
        ("rb", "def f\n  (a + b) * 2\nend", "def f\n  a + b * 2\nend"),
        ("php", "<?php function f() { return \"a $b\"; }", "<?php function f() { return \"a $c\"; }"),
        ("rb", "A = <<~S.freeze # Note.\n  a\nS\n", "A = <<~S.freeze # Note.\n  b\nS\n"),
        ("rb", "class A\n  B = f(<<X, <<Y)\na\nX\nb\nY\nend", "class A\n  B = f(<<X, <<Y)\na\nX\nc\nY\nend"),
        ("rb", "A = <<~S\n  a\n  b\nS\n", "A = <<~S\n  a\n   b\nS\n"),
        ("rb", "A = <<~S\n#{a}\n  b\nS\n", "A = <<~S\n#{a}\n   b\nS\n"),
        ("rb", "A = <<-S\n  a\nS\n", "A = <<-S\n    a\nS\n"),
        ("rb", r"A = 'a\n'", r#"A = "a\n""#),
        ("rb", "A = /a #{b}/", "A = /a#{b}/"),
        ("rb", "def f\n  super\nend", "def f\n  super()\nend"),
        ("rb", "class A\n  attr_reader :a\nend", "class A\n  attr_accessor :a\nend"),
        ("php", r"<?php f('a\n');", r#"<?php f("a\n");"#),
        ("php", "<?php f('hi $x');", r#"<?php f("hi $x");"#),
        ("php", r#"<?php f(b"ab");"#, r#"<?php f(b"ba");"#),
        ("php", "<?php f(<<<S\na $x\nS);", "<?php f(<<<S\na$x\nS);"),
        ("php", "<?php f(<<<'S'\n a\nS);", "<?php f(<<<'S'\n a\n S);"),
        ("java", r#"class A { T a = 1 + 2 + "a"; }"#, r#"class A { T a = 1 + (2 + "a"); }"#),
        ("java", "class A { T a = \"\"\"\n a\n \"\"\"; }", "class A { T a = \"\"\"\n a\n\"\"\"; }"),
        ("c", "int f() { if (a) { if (b) c(); } else d(); }", "int f() { if (a) if (b) c(); else d(); }"),
        ("cs", r#"class A { T a = $"a {x} b"; }"#, r#"class A { T a = $"a{x}b"; }"#),
        ("cs", r#"class A { T a = $"{x:N2}"; }"#, r#"class A { T a = $"{x:N3}"; }"#),
        (
            "cs",
            "class A { void F() {\n#if X\n#else\n H(\"a b\");\n#endif\n} }",
            "class A { void F() {\n#if X\n#else\n H(\"a  b\");\n#endif\n} }",
        ),
        ("py", "def f(): return f'{x:.2f}'", "def f(): return f'{x:.3f}'"),
        ("js", "const a = / b/", "const a = /b/"),
        ("go", "const (\nA = iota\nB\n)\n", "const (\nA = iota\nZ\nB\n)\n"),
        ("go", "const (\nA = iota\nB\n)\n", "const (\nA = 1 << iota\nB\n)\n"),
        ("go", "//go:embed a.html\nvar page string\n", "//go:embed b.html\nvar page string\n"),
        ("go", "func f() { if a { b(); c() } }", "func f() { if a { b() }; c() }"),
        ("yml", "a:\n  b: 1\n  c: 2\n", "a:\n  b: 1\nc: 2\n"),
    ] {
        assert_ne!(words(extension, before), words(extension, after), "{before}");
    }
}

#[test]
fn a_name_and_a_parent_are_no_part_of_it() {
    for (extension, before, after) in [
        ("py", "def f(n): return f(n - 1)", "def g(n): return g(n - 1)"),
        ("py", "class A:\n def f(self): self.f()", "class B:\n x = 1\n def g(self): self.g()"),
        ("go", "func (r *A) F() { r.x() }", "func (r *B) G() { r.x() }"),
        ("cpp", "int A::f() { return 1; }", "int f() { return 1; }"),
    ] {
        assert_eq!(words(extension, before), words(extension, after), "{before}");
    }
}

#[test]
fn lines_are_found_again_after_a_reformat() {
    let (_, before) = tokens("py", "def f():\n    '''Doc.'''\n    x = g(a + 1, 'b')\n");
    let (_, after) = tokens("py", "def f():\n    w()\n\n    x = g(\n        a + 1,\n        \"b\",\n    )\n    z()\n");
    let lines = |text: &str| text.parse::<Lines>().unwrap();
    let fingerprint = Fingerprint::read(&before.of_lines(lines("2-3")).unwrap().to_string()).unwrap();
    assert_eq!(after.find_lines(&fingerprint), [lines("4-7")]);
    assert_eq!((before.of_lines(lines("2")), before.prose_lines(lines("1-3"))), (None, vec![2]));
}

#[test]
fn the_scheme_does_not_drift() {
    let (file, tokens) = tokens("py", "def twice(a, b):\n    return (a + b) * 2\n");
    let expected =
        ["def", OWN_NAME, "(", "a", ",", "b", ")", ":", OPEN, "return", OPEN, OPEN, "a", "+", "b", CLOSE, "*", "2"];
    assert_eq!(
        tokens.of_symbol(&file.symbols()[0]).to_string(),
        format!("1:{}", Digest::of(expected.join("\0")).short())
    );
    assert_eq!(Fingerprint::read("2:0123456789abcdef"), None);
}
