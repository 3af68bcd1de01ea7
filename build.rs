//! Lists the widths of the built-in font's letters, so that the workbench need not carry its outlines.

use ttf_parser::Face;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // The program carries these folders, and `include_dir!` does not tell cargo so.
    println!("cargo::rerun-if-changed=systems");
    println!("cargo::rerun-if-changed=scenarios");
    let faces = [dejavu::sans::regular(), dejavu::sans::bold()]
        .map(|bytes| Face::parse(bytes, 0).expect("the built-in font is valid"));
    let widths = faces.each_ref().map(|face| {
        let width = |letter| Some((letter, face.glyph_hor_advance(face.glyph_index(letter)?)?));
        format!("&{:?}", Vec::from_iter((char::MIN..='\u{1ffff}').filter_map(width)))
    });
    let source = format!(
        "const EM: u16 = {};\nstatic WIDTHS: [&[(char, u16)]; 2] = [{}];\n",
        faces[0].units_per_em(),
        widths.join(", ")
    );
    let folder = std::env::var_os("OUT_DIR").expect("cargo names the folder");
    std::fs::write(std::path::Path::new(&folder).join("widths.rs"), source)
        .expect("cargo's folder can be written to");
}
