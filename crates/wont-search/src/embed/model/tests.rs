use serde_json::{Map, json};
use tempfile::TempDir;

use super::*;

const WIDTH: usize = 8;
const WIDE: usize = 20;
const POSITIONS: usize = 16;
const PIECES: [&str; 10] =
    ["[UNK]", "[CLS]", "[SEP]", "query", "passage", ":", "time", "##out", "in", "ci"];

/// A model of two layers whose weights are waves that begin at `phase`.
fn tiny_model(phase: f32) -> TempDir {
    let mut shapes = vec![
        ("embeddings.word_embeddings.weight".to_owned(), vec![PIECES.len(), WIDTH]),
        ("embeddings.position_embeddings.weight".to_owned(), vec![POSITIONS, WIDTH]),
        ("embeddings.token_type_embeddings.weight".to_owned(), vec![2, WIDTH]),
    ];
    let mut add_part = |name: &str, shape: &[usize]| {
        shapes.extend([
            (format!("{name}.weight"), shape.to_vec()),
            (format!("{name}.bias"), vec![shape[0]]),
        ]);
    };
    add_part("embeddings.LayerNorm", &[WIDTH]);
    for layer in 0..2 {
        for (part, shape) in [
            ("attention.self.query", &[WIDTH, WIDTH][..]),
            ("attention.self.key", &[WIDTH, WIDTH]),
            ("attention.self.value", &[WIDTH, WIDTH]),
            ("attention.output.dense", &[WIDTH, WIDTH]),
            ("attention.output.LayerNorm", &[WIDTH]),
            ("intermediate.dense", &[WIDE, WIDTH]),
            ("output.dense", &[WIDTH, WIDE]),
            ("output.LayerNorm", &[WIDTH]),
        ] {
            add_part(&format!("encoder.layer.{layer}.{part}"), shape);
        }
    }

    let (mut header, mut data) = (Map::new(), Vec::new());
    header.insert("__metadata__".into(), json!({"format": "pt"}));
    for (name, shape) in shapes {
        let start = data.len();
        let middle = if name.ends_with("LayerNorm.weight") { 1.0 } else { 0.0 };
        for index in (start / 4..).take(shape.iter().product()) {
            data.extend(
                (middle + 0.4 * (phase + (index * index % 1009) as f32).sin()).to_le_bytes(),
            );
        }
        header.insert(
            name,
            json!({"dtype": "F32", "shape": shape, "data_offsets": [start, data.len()]}),
        );
    }
    let header = serde_json::to_vec(&header).unwrap();
    let config = json!({
        "model_type": "bert", "hidden_act": "gelu", "hidden_size": WIDTH, "intermediate_size": WIDE,
        "num_attention_heads": 2, "num_hidden_layers": 2, "max_position_embeddings": POSITIONS,
        "type_vocab_size": 2, "vocab_size": PIECES.len(), "layer_norm_eps": 1e-12,
    });
    let folder = tempfile::tempdir().unwrap();
    let write = |name, bytes: &[u8]| fs::write(folder.path().join(name), bytes).unwrap();
    write(CONFIG, config.to_string().as_bytes());
    write(VOCABULARY, PIECES.join("\n").as_bytes());
    write(WEIGHTS, &[&(header.len() as u64).to_le_bytes()[..], &header, &data].concat());
    folder
}

fn assert_close(found: &[f32], expected: [f32; WIDTH]) {
    let is_close =
        found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 0.015);
    assert!(found.len() == WIDTH && is_close, "{found:?} is not {expected:?}");
}

/// The expected vectors come from the same weights run in floating point with NumPy.
#[test]
fn vectors_match_the_reference() {
    let folder = tiny_model(0.0);
    let model = Model::load(folder.path()).unwrap();
    assert_close(
        &model.embed_query("Timeout in CI").unwrap(),
        [0.085, -0.794, -0.302, 0.203, 0.074, -0.137, 0.383, 0.243],
    );
    let passages = model.embed_passages(&["", &"time ".repeat(100)]).unwrap();
    assert_close(&passages[0], [0.168, -0.87, -0.148, 0.055, 0.032, -0.012, 0.42, 0.11]);
    assert_close(&passages[1], [0.159, -0.768, -0.308, 0.094, 0.112, -0.131, 0.396, 0.308]);
}

#[test]
fn only_e5_is_told_the_role_of_a_text() {
    let folder = tiny_model(0.0);
    let as_e5 = Model::load(folder.path()).unwrap().embed_query("timeout").unwrap();
    let path = folder.path().join(CONFIG);
    let named = r#"{"_name_or_path":"nreimers/MiniLM-L6-H384-uncased","#;
    fs::write(&path, fs::read_to_string(&path).unwrap().replacen('{', named, 1)).unwrap();
    let model = Model::load(folder.path()).unwrap();
    assert_eq!(model.embed_query("query: timeout").unwrap(), as_e5);
    assert_eq!(model.embed_passages(&["query: timeout"]).unwrap(), [as_e5]);
}

#[test]
fn the_fingerprint_follows_the_weights() {
    let [first, copy, other] =
        [0.0, 0.0, 1.0].map(|phase| Model::fingerprint(tiny_model(phase).path()).unwrap());
    assert_eq!(first, copy);
    assert_ne!(first, other);
}

#[test]
fn damage_is_an_error_that_names_the_file() {
    type Damage = fn(Vec<u8>) -> Vec<u8>;
    fn replace(bytes: Vec<u8>, old: &str, new: &str) -> Vec<u8> {
        String::from_utf8(bytes).unwrap().replace(old, new).into()
    }
    let cases: [(&str, Damage, &str); 8] = [
        (WEIGHTS, |_| Vec::new(), WEIGHTS),
        (WEIGHTS, |bytes| bytes[..bytes.len() - 1].to_vec(), WEIGHTS),
        (WEIGHTS, |_| b"version https://git-lfs.github.com/spec/v1".to_vec(), WEIGHTS),
        (WEIGHTS, |bytes| [&bytes[..bytes.len() - 400], &[0xff; 400]].concat(), WEIGHTS),
        (VOCABULARY, |bytes| replace(bytes, "\nci", ""), VOCABULARY),
        (CONFIG, |bytes| replace(bytes, "bert", "mpnet"), CONFIG),
        (CONFIG, |bytes| replace(bytes, "heads\":2", "heads\":0"), CONFIG),
        (CONFIG, |bytes| replace(bytes, "layers\":2", "layers\":3"), WEIGHTS),
    ];
    for (name, damage, blamed) in cases {
        let folder = tiny_model(0.0);
        let path = folder.path().join(name);
        fs::write(&path, damage(fs::read(&path).unwrap())).unwrap();
        let message = Model::load(folder.path()).err().expect("damage went unnoticed").to_string();
        assert!(message.contains(blamed), "{message}");
    }
}
