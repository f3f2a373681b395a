use std::fs;

use matins_skills::{Skill, built_in};

use crate::Library;

fn read(content: impl AsRef<[u8]>) -> Result<(Skill, String), String> {
    let library = Library::new();
    library.put("own/tides/SKILL.md", content);
    let skills = library.look();
    let skill = skills.installed.first().ok_or_else(|| library.problems().concat())?;
    Ok((Skill::clone(skill), skill.instructions().unwrap()))
}

fn with_fields(fields: &str) -> Skill {
    read(format!("---\n{fields}\n---\nLook.")).unwrap().0
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    let clean = "---\nname: tides\ndescription: High water\n---\n\n# Tides\n---\nLook.\n";
    for text in [
        clean.to_owned(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        format!("\n\n{}", clean.replacen("---\n", "---  \n", 2)),
        clean.replace("Look", "Lo\u{200b}\u{e0041}ok").replace("High", "H\u{202e}igh"),
    ] {
        let (skill, instructions) = read(&text).unwrap();
        assert_eq!((&*skill.name, &*skill.description), ("tides", "High water"), "{text:?}");
        assert_eq!((&*instructions, skill.remarks.len()), ("# Tides\n---\nLook.", 0), "{text:?}");
    }
}

#[test]
fn a_description_is_read_however_it_is_written() {
    for (fields, expected) in [
        ("description: >-\n  High\n  water: now\n\n  ---\nlicense: MIT", "High water: now ---"),
        ("description: |\n  High\n  # water", "High # water"),
        ("description:\n  High\n  water", "High water"),
        ("description: Use when: it rains\n  or: it pours", "Use when: it rains or: it pours"),
        ("description: \"Say \\\"hi\\\": now\"", "Say \"hi\": now"),
        ("description: 'It''s late' # why", "It's late"),
        ("description: \"Tides\" and the like", "\"Tides\" and the like"),
        ("description: [Beta] `tides` for *all*", "[Beta] `tides` for *all*"),
        ("Description:High water\nand low", "High water and low"),
        ("# A note\ndescription: 1984\n# Another", "1984"),
        ("description: Tides\nwhen_to_use: At sea\nargument-hint: [port] [day", "Tides At sea"),
        ("metadata:\n  description: Not this\ndescription: Tides\nhooks: {a: [*b", "Tides"),
    ] {
        assert_eq!(with_fields(fields).description, expected, "{fields}");
    }
    let long = with_fields(&format!("name: tides\ndescription: >\n  {}", "潮 ".repeat(3000)));
    assert!(long.description.starts_with('潮') && long.description.chars().count() <= 1024);
    assert_eq!(long.remarks, ["its description is cut at 1024 characters"]);
}

#[test]
fn tools_are_a_text_or_a_list() {
    for written in [
        "Bash(git add:*) Bash(jq:*) mail_draft",
        "Bash, mail_draft",
        "[Bash, \"mail_draft\"]",
        "\n  - Bash(git commit -m:*)\n  - mail_draft",
        "\n- Bash(git:*)\n- mail_draft",
    ] {
        let skill = with_fields(&format!("allowed-tools: {written}\ndescription: Tides"));
        assert_eq!(skill.tools, ["Bash", "mail_draft"], "{written}");
    }
}

#[test]
fn an_odd_name_is_put_right_with_a_remark() {
    for (field, name, remark) in [
        ("", "tides", "has no name"),
        ("name:", "tides", "has no name"),
        ("name: High_Water Tables", "high-water-tables", "only small letters"),
        ("name: ../../ebb", "ebb", "only small letters"),
        ("name: marées", "marées", "folder is not named"),
    ] {
        let skill = with_fields(&format!("{field}\ndescription: Tides"));
        assert!(skill.name == name && skill.remarks.concat().contains(remark), "{skill:?}");
    }
}

#[test]
fn what_cannot_be_read_is_named_with_its_cause() {
    let long_name = format!("---\nname: {}\ndescription: Tides\n---\n", "a".repeat(65));
    let large = format!("---\ndescription: Tides\n---\n{}", "a".repeat(64_000));
    for (content, cause) in [
        (&b""[..], "no front matter"),
        (b"# Tides\n---\ndescription: Tides\n---\n", "no front matter"),
        (b"---\ndescription: Tides\nLook.", "does not end"),
        (b"---\nname: tides\ndescription:\n---\nLook.", "no description"),
        (b"---\nname: tides\ndescription: \"Tides\n---\n", "line 3 of SKILL.md: the \" in `description`"),
        (b"---\nname: [tides\ndescription: Tides\n---\n", "line 2"),
        (b"---\ndescription: Mar\xe9es\n---\n", "not UTF-8"),
        (long_name.as_bytes(), "1 to 64"),
        (large.as_bytes(), "larger than 64 kB"),
    ] {
        let problem = read(content).unwrap_err();
        assert!(problem.starts_with("tides: ") && problem.contains(cause), "{problem}");
    }
}

#[test]
fn every_built_in_skill_keeps_to_the_specification() {
    let folders = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../agent-assets/skills")).unwrap();
    for folder in folders.map(Result::unwrap) {
        let skill = built_in().find(|skill| *skill.name == *folder.file_name()).expect("it is compiled in");
        let text = fs::read_to_string(folder.path().join("SKILL.md")).unwrap();
        let strict: yaml_serde::Mapping = yaml_serde::from_str(text.split("---").nth(1).unwrap()).unwrap();
        let known = ["name", "description", "license", "compatibility", "metadata", "allowed-tools"];
        assert!(strict.keys().all(|key| known.contains(&key.as_str().unwrap())), "{strict:?}");
        assert_eq!((strict["description"].as_str(), &skill.remarks), (Some(&*skill.description), &vec![]));
    }
}
