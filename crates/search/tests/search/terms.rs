use ingrain_search::{Query, content_terms, terms};

#[test]
fn inflections_case_and_width_do_not_matter() {
    assert_eq!(terms("Ｂｕｄｇｅｔｓ RUNNING bought Ada’s"), terms("budget runs buying ada"));
}

#[test]
fn scripts_need_no_space_between_them() {
    assert_eq!(terms("用GitHub开会，好"), ["用", "github", "开", "开会", "会", "好"]);
}

#[test]
fn signs_belong_to_language_names_only() {
    assert_eq!(
        terms("C++ c# \"C\" a+b what? gene-engine"),
        ["c++", "c#", "c", "a", "b", "what", "gene", "engin"]
    );
}

#[test]
fn stop_words_of_both_languages_are_no_content() {
    assert_eq!(content_terms("What is it that you're doing? 这是什么呢"), [""; 0]);
    assert_eq!(content_terms("the budgets 目的"), ["budget", "目", "目的"]);
}

#[test]
fn a_pasted_document_keeps_only_its_ends_as_words_and_still_knows_its_middle() {
    let numbers: Vec<String> = (0..10_000).map(|number| number.to_string()).collect();
    let query = Query::words(&format!("{0} {0}", numbers.join(" ")));
    assert!(query.terms.iter().eq(numbers[..256].iter().chain(&numbers[10_000 - 256..])));
    assert!(query.terms.contains("5000") && !query.terms.contains("10000"));
}
