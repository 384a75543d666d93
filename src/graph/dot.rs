//! A graph in Graphviz's language.

use std::fmt::{Result, Write};

use super::{Contents, Graph, Work};

impl Graph {
    /// With `is_verbose`, the labels show each node's parameters.
    pub fn to_dot(&self, is_verbose: bool) -> String {
        let mut text = String::from("digraph dot {\n");
        self.write_cluster(&mut text, is_verbose).expect("writing to a string cannot fail");
        text + "}\n"
    }

    fn write_cluster(&self, text: &mut String, is_verbose: bool) -> Result {
        writeln!(text, "subgraph cluster_{:x} {{", self.handle)?;
        for (handle, node) in &self.read(Contents::clone).nodes {
            let (name, details) = describe(&node.work);
            let label = if is_verbose { format!("{name}\\n{details}") } else { name };
            writeln!(text, "node_{handle:x} [label=\"{label}\"];")?;
            node.dependents.iter().try_for_each(|next| writeln!(text, "node_{handle:x} -> node_{next:x};"))?;
            if let Work::Child(child) = &node.work {
                child.0.write_cluster(text, is_verbose)?;
            }
        }
        writeln!(text, "}}")
    }
}

fn describe(work: &Work) -> (String, String) {
    let (name, details) = match work {
        Work::Kernel(kernel) => {
            let details = format!("<<<{:?}, {:?}, {}>>>", kernel.grid, kernel.block, kernel.shared_bytes);
            return (format!("KERNEL {}", kernel.function.kernel().name.escape_default()), details);
        }
        Work::Copy(work) => {
            let copy = work.copy;
            ("MEMCPY", format!("{:#x} from {:#x}, {:?}", copy.to.address, copy.from.address, copy.extent))
        }
        Work::Fill(fill) => ("MEMSET", format!("{:#x} with {:#x}, {:?}", fill.to.address, fill.value, fill.extent)),
        Work::Child(child) => ("GRAPH", format!("cluster_{:x}", child.0.handle)),
        Work::Wait(event) => ("EVENT_WAIT", format!("{:#x}", event.handle)),
        Work::Record(event) => ("EVENT_RECORD", format!("{:#x}", event.handle)),
        Work::Allocate(memory) => {
            ("MEM_ALLOC", format!("{:#x}, {} bytes", memory.address(), memory.parameters.bytesize))
        }
        Work::Free(memory) => ("MEM_FREE", format!("{:#x}", memory.address())),
        Work::Values(batch) => ("BATCH_MEM_OP", format!("{} operations", batch.operations.len())),
        Work::Host(_) => ("HOST", String::new()),
        Work::Empty => ("EMPTY", String::new()),
    };
    (name.into(), details)
}
