// The tool that every test app offers, in its own library's way.
export const counterTool = (show) => ({
  name: "add",
  description: "Add to the counter.",
  inputSchema: { type: "object", properties: { by: { type: "integer" } } },
  async execute({ by }) {
    if (by < 0) throw new Error("Only upwards");
    if (by === 0) await new Promise(() => {});
    show(by);
    return { count: by };
  },
});
