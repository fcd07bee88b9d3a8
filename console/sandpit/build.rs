#[path = "../player/build.rs"]
mod stack;
mod stock;

fn main() {
    stack::main();
    stock::main();
}
