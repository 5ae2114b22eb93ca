package dev.colonnade.bench.workload;

import com.google.common.io.Resources;
import java.io.IOException;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Parses a file of SQL blocks. A comment of one word heads a block and names it, {@code -- conf:
 * key=value} holds for its block, and a statement ends with a semicolon at the end of a line.
 */
public final class BlockFile {
  private static final Pattern HEADER = Pattern.compile("--\\s+([\\w.-]+)");
  private static final Pattern CONF = Pattern.compile("--\\s*conf:\\s*(.*)");

  private final String source;
  private final Map<String, Block> blocks = new LinkedHashMap<>();
  private final StringBuilder statement = new StringBuilder();
  private @Nullable Block block;
  private int lineNumber;

  private BlockFile(String source) {
    this.source = source;
  }

  /** Returns the blocks of a file that ships with the benchmarks. */
  public static List<Block> bundled(String fileName) throws IOException {
    URL file = Resources.getResource(BlockFile.class, fileName);
    return parse(fileName, Resources.toString(file, StandardCharsets.UTF_8));
  }

  /**
   * Returns the blocks in their order.
   *
   * @throws IllegalArgumentException naming {@code source} and the line, if the text is malformed
   */
  public static List<Block> parse(String source, String text) {
    BlockFile file = new BlockFile(source);
    text.lines().forEach(file::readLine);
    file.endBlock();
    if (file.blocks.isEmpty()) {
      throw new IllegalArgumentException(source + " has no blocks; start one with '-- name'");
    }
    return List.copyOf(file.blocks.values());
  }

  /** Keeps the named blocks and all set-up blocks. With no names, keeps everything. */
  public static List<Block> select(List<Block> blocks, List<String> names) {
    List<String> known = blocks.stream().map(Block::name).toList();
    for (String name : names) {
      if (!known.contains(name)) {
        throw new IllegalArgumentException(
            "There is no block '" + name + "'; choose from " + String.join(", ", known));
      }
    }
    return blocks.stream()
        .filter(block -> names.isEmpty() || block.setsUp() || names.contains(block.name()))
        .toList();
  }

  private void readLine(String line) {
    lineNumber++;
    String text = line.strip();
    Matcher header = HEADER.matcher(text);
    Matcher conf = CONF.matcher(text);
    if (header.matches()) {
      startBlock(header.group(1));
    } else if (conf.matches()) {
      addConf(conf.group(1));
    } else if (!text.startsWith("--") && !(text.isEmpty() && statement.isEmpty())) {
      addSql(line);
    }
  }

  private void startBlock(String name) {
    endBlock();
    block = new Block(name, new LinkedHashMap<>(), new ArrayList<>());
    if (blocks.putIfAbsent(name, block) != null) {
      throw malformed("a second block is named '" + name + "'");
    }
  }

  private void addConf(String setting) {
    int equals = setting.indexOf('=');
    if (equals <= 0) {
      throw malformed("expected '-- conf: key=value'");
    }
    currentBlock()
        .conf()
        .put(setting.substring(0, equals).strip(), setting.substring(equals + 1).strip());
  }

  private void addSql(String line) {
    List<String> statements = currentBlock().statements();
    statement.append(line).append('\n');
    if (line.stripTrailing().endsWith(";")) {
      statements.add(statement.substring(0, statement.lastIndexOf(";")).strip());
      statement.setLength(0);
    }
  }

  private void endBlock() {
    if (!statement.isEmpty()) {
      throw malformed("the last statement of '" + currentBlock().name() + "' has no closing ';'");
    }
    if (block != null && block.statements().isEmpty()) {
      throw malformed("block '" + block.name() + "' has no statements");
    }
  }

  private Block currentBlock() {
    if (block == null) {
      throw malformed("expected a '-- name' line first");
    }
    return block;
  }

  private IllegalArgumentException malformed(String problem) {
    return new IllegalArgumentException(source + ":" + lineNumber + ": " + problem);
  }
}
